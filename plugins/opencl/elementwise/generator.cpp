// Writes each step as a line of OpenCL C, and joins those with the fixed text.
#include "elementwise/generator.hpp"

#include <bit>

#include "embedded.hpp"
#include "locum/text.hpp"

namespace locum::opencl::ew {
namespace {

using detail::concat;

bool is_complex(const locum_ew_step& step) { return step.dtype >= LOCUM_C64; }
bool is_single(const locum_ew_step& step) {
  return step.dtype == LOCUM_F32 || step.dtype == LOCUM_C64;
}
bool has_order(const locum_ew_step& step) { return traits_of(step.operation).has_order(); }
bool needs_doubles(const locum_ew_step& step) {
  return !is_single(step) || traits_of(step.operation).needs_doubles();
}
std::string_view part_type(const locum_ew_step& step) {
  return is_single(step) ? "float" : "double";
}
std::string type_of(const locum_ew_step& step) {
  return concat(part_type(step), is_complex(step) ? "2" : "");
}

/// Writes each step as one OpenCL C expression.
class Writer {
 public:
  explicit Writer(Steps steps) : steps_(steps) {}

  std::string formula(const locum_ew_step& step) {
    if (step.operation == LOCUM_EW_ARRAY) return concat("in", step.first);
    if (step.operation == LOCUM_EW_SCALAR) return scalar(step);
    if (traits_of(step.operation).arity == 2) return binary(step);
    const std::string z = concat('v', step.first);
    const bool of_complex = is_complex(steps_[step.first]);
    if (has_order(step)) {
      return concat("convert_", type_of(step),
                    step.operation == LOCUM_EW_BESSELJ ? "(bessel_j" : "(hankel_1", "((int)",
                    next_number(), ", convert_double2(", z, ")))");
    }
    switch (step.operation) {
      case LOCUM_EW_CAST:
        if (of_complex == is_complex(step)) return concat("convert_", type_of(step), '(', z, ')');
        return concat('(', type_of(step), ")((", part_type(step), ')', z, ", 0)");
      case LOCUM_EW_NEG:
        return '-' + z;
      case LOCUM_EW_REAL:
        return z + ".x";
      case LOCUM_EW_IMAG:
        return z + ".y";
      default:
        return concat(function(step, of_complex), '(', z, ')');
    }
  }

 private:
  std::string next_number() { return concat("numbers[", numbers_++, ']'); }

  std::string scalar(const locum_ew_step& step) {
    const auto part = [&] {
      return concat(is_single(step) ? "as_float((uint)" : "as_double(", next_number(), ')');
    };
    std::string real = part();
    return is_complex(step) ? concat('(', type_of(step), ")(", real, ", ", part(), ')') : real;
  }

  /// complex.cl has c_NAME for each complex function, and r_NAME where OpenCL's own will not do.
  static std::string function(const locum_ew_step& step, bool of_complex) {
    const std::string_view name = traits_of(step.operation).name;
    const int bits = is_single(step) ? 32 : 64;
    if (of_complex) return concat("c_", name, bits);
    if (name == "div" || name == "sqrt" || name == "exp") return concat("r_", name, bits);
    return concat(step.operation == LOCUM_EW_ABS ? "f" : "", name);
  }

  std::string binary(const locum_ew_step& step) const {
    const std::string a = concat('v', step.first);
    const std::string b = concat('v', step.second);
    const bool a_complex = is_complex(steps_[step.first]);
    const bool b_complex = is_complex(steps_[step.second]);
    const bool mixed = a_complex != b_complex;
    if (step.operation == LOCUM_EW_ADD || step.operation == LOCUM_EW_SUB) {
      const char sign = step.operation == LOCUM_EW_ADD ? '+' : '-';
      if (!mixed) return concat(a, sign, b);
      return a_complex ? concat('(', type_of(step), ")(", a, ".x", sign, b, ", ", a, ".y)")
                       : concat('(', type_of(step), ")(", a, sign, b, ".x, ", sign, b, ".y)");
    }
    if (step.operation == LOCUM_EW_MUL && !(a_complex && b_complex)) return concat(a, '*', b);
    const std::string name =
        mixed ? concat("divided", is_single(step) ? 32 : 64) : function(step, a_complex);
    return concat(name, '(', a, ", ", b, ')');
  }

  Steps steps_;
  int numbers_ = 0;
};

/// `evaluate`, and the macros that run.cl needs.
std::string definitions(Steps steps) {
  std::string inputs;
  std::string parameters;
  std::string body;
  Writer writer(steps);
  int operands = 1;
  for (const locum_ew_step& step : steps) {
    if (step.operation == LOCUM_EW_ARRAY) {
      inputs += concat(" X(", step.first, ", ", type_of(step), ')');
      parameters += concat(type_of(step), " in", step.first, ", ");
      ++operands;
    }
    body += concat("  const ", type_of(step), " v", &step - steps.data(), " = ",
                   writer.formula(step), ";\n");
  }
  return concat("#define RESULT ", type_of(steps.back()), "\n#define INPUTS(X)", inputs,
                "\n#define OPERANDS(X) X(0, RESULT) INPUTS(X)\n#define OPERAND_COUNT ", operands,
                "\nstatic RESULT evaluate(", parameters, "global const long* numbers) {\n", body,
                "  return v", steps.size() - 1, ";\n}\n");
}

}  // namespace

Source source_for(const Facts& facts, Steps steps, std::int64_t width) {
  const bool doubles = std::ranges::any_of(steps, needs_doubles);
  Source source(doubles);
  source.add("#pragma OPENCL FP_CONTRACT OFF\n");
  source.define("NVIDIA", facts.inline_ptx).define("WIDTH", width);
  if (std::ranges::any_of(steps, is_single))
    source.define("BITS", 32).add(embedded::elementwise_complex);
  if (doubles) source.define("BITS", 64).add(embedded::elementwise_complex);
  if (std::ranges::any_of(steps, has_order)) {
    source.add("static double2 pair(double x, double y) { return (double2)(x, y); }\n");
    source.add(embedded::common_bessel);
  }
  return source.add(definitions(steps)).add(embedded::elementwise_run);
}

void append_numbers(Steps steps, std::vector<std::int64_t>& table) {
  for (const locum_ew_step& step : steps) {
    if (has_order(step)) table.push_back(static_cast<std::int64_t>(step.real));
    if (step.operation != LOCUM_EW_SCALAR) continue;
    const auto bits = [&](double part) {
      return is_single(step) ? std::bit_cast<std::uint32_t>(static_cast<float>(part))
                             : std::bit_cast<std::int64_t>(part);
    };
    table.push_back(bits(step.real));
    if (is_complex(step)) table.push_back(bits(step.imag));
  }
}

}  // namespace locum::opencl::ew
