// Writes each step as a line of OpenCL C, and joins those with the fixed text.
#include "elementwise/generator.hpp"

#include <bit>
#include <utility>

#include "embedded.hpp"
#include "locum/text.hpp"

namespace locum::opencl::ew {
namespace {

using detail::concat;

bool is_complex(const locum_ew_step& step) { return plugin::is_complex(step.dtype); }
bool is_single(const locum_ew_step& step) { return plugin::is_single(step.dtype); }
bool is_double(const locum_ew_step& step) { return plugin::is_double(step.dtype); }
bool is_floating(const locum_ew_step& step) { return plugin::is_floating(step.dtype); }
bool has_order(const locum_ew_step& step) { return traits_of(step.operation).has_order(); }
std::string_view part_type(const locum_ew_step& step) {
  return type_name(plugin::part_of(step.dtype));
}
std::string_view type_of(const locum_ew_step& step) { return type_name(step.dtype); }

/// Signed arithmetic must not overflow, so integers are added and multiplied in this.
std::string_view wrapping_type(std::int32_t dtype) {
  return plugin::size_of(dtype) == 8 ? "ulong" : "uint";
}

/// Whether it is a function of integer.cl or real.cl.
bool calls_typed_function(const locum_ew_step& step) {
  return step.operation == LOCUM_EW_FLOORDIV || step.operation == LOCUM_EW_MOD ||
         (step.operation == LOCUM_EW_POW && !is_floating(step));
}

/// OpenCL's own saturating conversions are wrong on some drivers.
std::string saturated(const std::string& x, std::string_view from, std::int32_t to) {
  const bool is_signed = plugin::is_signed_integer(to);
  const std::int64_t digits = 8 * plugin::size_of(to) - (is_signed ? 1 : 0);
  const std::string beyond = concat('(', from, ")0x1p", digits, 'f');
  const std::string low = is_signed ? '-' + beyond : "0";
  const std::string greatest =
      concat('(', type_name(to), ')', ~std::uint64_t{0} >> (64 - digits), "UL");
  // Any real type holds a narrow type's limits. A choice between bytes would crash llvmpipe.
  if (digits <= 16) {
    return concat("(int)(", x, " < ", low, " ? ", low, " : ", x, " < ", beyond, " ? ", x, " : ", x,
                  " == ", x, " ? ", greatest, " : 0)");
  }
  return concat(x, " >= ", beyond, " ? ", greatest, " : (", type_name(to), ")(", x, " < ", low,
                " ? ", low, " : ", x, " < ", beyond, " ? ", x, " : 0)");
}

/// Writes each step as one OpenCL C expression.
class Writer {
 public:
  explicit Writer(Steps steps) : steps_(steps) {}

  std::string formula(const locum_ew_step& step) {
    if (step.operation == LOCUM_EW_ARRAY)
      return concat("in", step.first, step.dtype == LOCUM_BOOL ? " != 0" : "");
    if (step.operation == LOCUM_EW_SCALAR) return scalar(step);
    const std::string a = concat('v', step.first);
    const std::string b = concat('v', step.second);
    if (has_order(step)) {
      return concat("convert_", type_of(step),
                    step.operation == LOCUM_EW_BESSELJ ? "(bessel_j" : "(hankel_1", "((int)",
                    next_number(), ", pair(", a, ".x, ", a, ".y)))");
    }
    if (calls_typed_function(step))
      return concat(traits_of(step.operation).name, '_', type_of(step), '(', a, ", ", b, ')');
    if (step.operation == LOCUM_EW_CAST) return cast(step, a);
    if (std::string text = on_any_type(step, a, b); !text.empty()) return text;
    if (!is_floating(step)) return wrapped(step, a, b);
    if (traits_of(step.operation).arity == 2) return binary(step, a, b);
    return concat(function(step, is_complex(steps_[step.first])), '(', a, ')');
  }

 private:
  /// Empty for an operation whose text depends on its type.
  static std::string on_any_type(const locum_ew_step& step, const std::string& a,
                                 const std::string& b) {
    // clang-format off
    switch (step.operation) {
      case LOCUM_EW_REAL: return a + ".x";
      case LOCUM_EW_IMAG: return a + ".y";
      case LOCUM_EW_LT: return concat(a, " < ", b);
      case LOCUM_EW_LE: return concat(a, " <= ", b);
      case LOCUM_EW_EQ: return concat(a, " == ", b);
      case LOCUM_EW_NE: return concat(a, " != ", b);
      case LOCUM_EW_AND: return concat(a, " & ", b);
      case LOCUM_EW_OR: return concat(a, " | ", b);
      case LOCUM_EW_XOR: return concat(a, " ^ ", b);
      case LOCUM_EW_WHERE: return concat('v', detail::condition_of(step), " != 0 ? ", a, " : ", b);
      case LOCUM_EW_MINIMUM: return extreme(" < ", step, a, b);
      case LOCUM_EW_MAXIMUM: return extreme(" > ", step, a, b);
      case LOCUM_EW_COMPLEX: return concat('(', type_of(step), ")(", a, ", ", b, ')');
      case LOCUM_EW_NEG: return is_floating(step) ? '-' + a : "";
      default: return "";
    }
    // clang-format on
  }

  /// Reals are chosen by their bits, or a compiler may use its own minimum, which has other ties.
  static std::string extreme(const char* beats, const locum_ew_step& step, const std::string& a,
                             const std::string& b) {
    if (!is_floating(step)) return concat(a, beats, b, " ? ", a, " : ", b);
    const std::string bits = concat("as_", wrapping_type(step.dtype), '(');
    return concat("as_", type_of(step), '(', a, beats, b, " || ", a, " != ", a, " ? ", bits, a,
                  ") : ", bits, b, "))");
  }

  static std::string wrapped(const locum_ew_step& step, const std::string& a,
                             const std::string& b) {
    const std::string wide = concat('(', wrapping_type(step.dtype), ')');
    if (step.operation == LOCUM_EW_NEG) return concat("0 - ", wide, a);
    if (step.operation == LOCUM_EW_ABS) return concat("abs(", a, ')');
    const char sign = step.operation == LOCUM_EW_ADD   ? '+'
                      : step.operation == LOCUM_EW_SUB ? '-'
                                                       : '*';
    return concat(wide, a, sign, wide, b);
  }

  std::string cast(const locum_ew_step& step, const std::string& z) const {
    const locum_ew_step& from = steps_[step.first];
    if (is_floating(from) && !is_floating(step)) return saturated(z, type_of(from), step.dtype);
    if (is_complex(from) == is_complex(step)) return concat("convert_", type_of(step), '(', z, ')');
    return concat('(', type_of(step), ")((", part_type(step), ')', z, ", 0)");
  }

  std::string next_number() { return concat("numbers[", numbers_++, ']'); }

  std::string scalar(const locum_ew_step& step) {
    if (!is_floating(step)) return next_number();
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
    if (step.operation == LOCUM_EW_ROUND) return "rint";
    return concat(step.operation == LOCUM_EW_ABS ? "f" : "", name);
  }

  std::string binary(const locum_ew_step& step, const std::string& a, const std::string& b) const {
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

void add_typed_functions(Source& source, Steps steps) {
  std::array<bool, LOCUM_BOOL + 1> added{};
  for (const locum_ew_step& step : steps) {
    if (!calls_typed_function(step) || std::exchange(added.at(step.dtype), true)) continue;
    source.add(concat("#define T ", type_of(step), "\n#define U ", wrapping_type(step.dtype),
                      "\n#define N(name) name##_", type_of(step), '\n'));
    source.add(is_floating(step) ? embedded::elementwise_real : embedded::elementwise_integer);
  }
}

/// With a `real` of their own, which is double wherever the device has that.
void add_bessel_functions(Source& source, bool doubles) {
  const std::string_view real = doubles ? "double" : "float";
  source.add(concat("#define real ", real, "\n#define real2 ", real, "2\n"));
  source.define("BESSEL_DOUBLES", doubles);
  source.add("static real2 pair(real x, real y) { return (real2)(x, y); }\n");
  source.add(embedded::common_bessel).add("#undef real\n#undef real2\n");
}

}  // namespace

std::string_view type_name(std::int32_t dtype) {
  constexpr std::array<std::string_view, LOCUM_BOOL + 1> names{
      "char",  "short", "int",    "long",   "uchar",   "ushort", "uint",
      "ulong", "float", "double", "float2", "double2", "uchar"};
  return names.at(static_cast<std::size_t>(dtype));
}

bool key_needs_doubles(std::string_view key) {
  const std::string_view steps = key.substr(0, key.rfind('/'));
  return steps.find("f64") != std::string_view::npos ||
         steps.find("c128") != std::string_view::npos;
}

void add_expression(Source& source, const Facts& facts, Steps steps) {
  const bool bessel = std::ranges::any_of(steps, has_order);
  const bool doubles = std::ranges::any_of(steps, is_double);
  if (doubles || (bessel && facts.has_f64()))
    source.add("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  source.add("#pragma OPENCL FP_CONTRACT OFF\n").define("NVIDIA", facts.inline_ptx);
  if (std::ranges::any_of(steps, is_single))
    source.define("BITS", 32).add(embedded::elementwise_complex);
  if (doubles) source.define("BITS", 64).add(embedded::elementwise_complex);
  if (bessel) add_bessel_functions(source, facts.has_f64());
  add_typed_functions(source, steps);
  source.add(definitions(steps));
}

// From a sample that has every operation, on each kind of value.
std::string generator_fingerprint(const Facts& facts) {
  std::vector<locum_ew_step> sample{{LOCUM_EW_ARRAY, LOCUM_C64, 1, -1, 0, 0},
                                    {LOCUM_EW_SCALAR, LOCUM_F32, -1, -1, 0, 0}};
  for (std::int32_t operation = 0; operation < LOCUM_EW2_OPERATION_COUNT; ++operation) {
    if (traits_of(operation).is_leaf()) continue;
    for (std::int32_t kinds = 0; kinds < 4; ++kinds)
      sample.push_back({operation, LOCUM_C64, kinds / 2, kinds % 2, 0, 0});
    sample.push_back({operation, LOCUM_I16, 1, 1, 0, 0});
  }
  return source_for(facts, sample, 1).fingerprint();
}

bool is_short(Steps steps) {
  int long_steps = 0;
  for (const locum_ew_step& step : steps) {
    if (traits_of(step.operation).is_very_costly()) return false;
    long_steps += traits_of(step.operation).is_costly();
  }
  return steps.size() <= 16 && long_steps <= 2;
}

Source source_for(const Facts& facts, Steps steps, std::int64_t width) {
  Source source(false);
  add_expression(source, facts, steps);
  return source.define("WIDTH", width).add(embedded::elementwise_run);
}

void append_numbers(Steps steps, std::vector<std::int64_t>& table) {
  for (const locum_ew_step& step : steps) {
    if (has_order(step)) table.push_back(static_cast<std::int64_t>(step.real));
    if (step.operation != LOCUM_EW_SCALAR) continue;
    const auto bits = [&](double part) -> std::int64_t {
      if (!is_floating(step)) return static_cast<std::int64_t>(detail::bits_of(step));
      return is_single(step) ? std::bit_cast<std::uint32_t>(static_cast<float>(part))
                             : std::bit_cast<std::int64_t>(part);
    };
    table.push_back(bits(step.real));
    if (is_complex(step)) table.push_back(bits(step.imag));
  }
}

}  // namespace locum::opencl::ew
