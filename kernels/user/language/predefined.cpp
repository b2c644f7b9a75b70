// What every source has without writing it: OpenCL's macros, and <locum/complex.cl>.
#include <array>
#include <set>

#include "preprocessor.hpp"
#include "types.hpp"

namespace locum::user {
namespace {

constexpr std::string_view complex_text =
#include "complex.cl.inc"
    ;

/// The function that users call for the operation `name`, on complex numbers of `bits` a part.
std::string complex_wrapper(const std::string& name, int bits) {
  const std::string real = bits == 32 ? "float" : "double";
  const bool binary =
      name == "add" || name == "sub" || name == "mul" || name == "div" || name == "pow";
  const std::string value = name == "add" ? "a + b"
                            : name == "sub"
                                ? "a - b"
                                : "c_" + name + std::to_string(bits) + (binary ? "(a, b)" : "(a)");
  return "static " + real + (name == "abs" || name == "arg" ? "" : "2") + " locum_c" + name +
         (bits == 32 ? "f(" : "(") + real + "2 a" + (binary ? ", " + real + "2 b" : "") +
         ") { return " + value + "; }\n";
}

std::string complex_source() {
  std::string text;
  for (const int bits : {32, 64}) {
    text += "#define BITS " + std::to_string(bits) + "\n#line 1\n" + std::string(complex_text);
    for (const char* name : {"add",  "sub",  "mul",  "div",  "conj",  "abs",   "arg",  "sqrt",
                             "exp",  "log",  "pow",  "sin",  "cos",   "tan",   "sinh", "cosh",
                             "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh"}) {
      text += complex_wrapper(name, bits);
    }
  }
  return text;
}

/// Gives a prefix to each name that the text declares, so that none can meet a user's.
void hide_names(Tokens& tokens) {
  std::set<std::string> functions;
  int depth = 0;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    Token& token = tokens[i];
    depth += token.is("{") - token.is("}");
    if (!token.is_word() || token.text.starts_with("locum_") || token.text.starts_with("__") ||
        is_reserved_word(token.text) || predefined_macros().contains(token.text) ||
        tokens[i - 1].is(".")) {
      continue;
    }
    const bool called = tokens[i + 1].is("(");
    if (called && depth == 0) functions.insert(token.text);
    if (!called || functions.contains(token.text)) token.text = "locum_private_" + token.text;
  }
}

Tokens make_complex_header() {
  Tokens tokens = preprocess(complex_source(), {.file_name = "locum/complex.cl"});
  hide_names(tokens);
  tokens.pop_back();
  // The functions rely on unfused products, and the user's own code keeps its setting.
  Tokens out;
  int depth = 0;
  for (const Token& token : tokens) {
    const bool opens_body = depth == 0 && token.is("{") && out.back().is(")");
    depth += token.is("{") - token.is("}");
    out.push_back(token);
    if (opens_body) {
      out.push_back({Token::Kind::pragma, "OPENCL FP_CONTRACT OFF", token.file, token.line});
    }
  }
  return out;
}

std::map<std::string, std::string> make_predefined_macros() {
  using Row = std::pair<const char*, const char*>;
  // clang-format off
  static constexpr Row plain[] = {
      {"__OPENCL_VERSION__", "120"}, {"__OPENCL_C_VERSION__", "120"}, {"CL_VERSION_1_0", "100"},
      {"CL_VERSION_1_1", "110"}, {"CL_VERSION_1_2", "120"}, {"__ENDIAN_LITTLE__", "1"},
      {"cl_khr_fp64", "1"}, {"cl_khr_byte_addressable_store", "1"},
      {"cl_khr_global_int32_base_atomics", "1"}, {"cl_khr_global_int32_extended_atomics", "1"},
      {"cl_khr_local_int32_base_atomics", "1"}, {"cl_khr_local_int32_extended_atomics", "1"},
      {"NULL", "0"}, {"CHAR_BIT", "8"}, {"CHAR_MAX", "127"}, {"CHAR_MIN", "(-128)"},
      {"SCHAR_MAX", "127"}, {"SCHAR_MIN", "(-128)"}, {"UCHAR_MAX", "255"}, {"SHRT_MAX", "32767"},
      {"SHRT_MIN", "(-32768)"}, {"USHRT_MAX", "65535"}, {"INT_MAX", "2147483647"},
      {"INT_MIN", "(-2147483647 - 1)"}, {"UINT_MAX", "0xffffffffU"},
      {"LONG_MAX", "0x7fffffffffffffffL"}, {"LONG_MIN", "(-0x7fffffffffffffffL - 1)"},
      {"ULONG_MAX", "0xffffffffffffffffUL"},
      {"FLT_DIG", "6"}, {"FLT_MANT_DIG", "24"}, {"FLT_MAX_10_EXP", "38"}, {"FLT_MAX_EXP", "128"},
      {"FLT_MIN_10_EXP", "(-37)"}, {"FLT_MIN_EXP", "(-125)"}, {"FLT_RADIX", "2"},
      {"FLT_MAX", "0x1.fffffep127f"}, {"MAXFLOAT", "0x1.fffffep127f"}, {"FLT_MIN", "0x1p-126f"},
      {"FLT_EPSILON", "0x1p-23f"},
      {"DBL_DIG", "15"}, {"DBL_MANT_DIG", "53"}, {"DBL_MAX_10_EXP", "308"}, {"DBL_MAX_EXP", "1024"},
      {"DBL_MIN_10_EXP", "(-307)"}, {"DBL_MIN_EXP", "(-1021)"},
      {"DBL_MAX", "0x1.fffffffffffffp1023"}, {"DBL_MIN", "0x1p-1022"}, {"DBL_EPSILON", "0x1p-52"}};
  static constexpr Row in_both_precisions[] = {
      {"M_E", "2.71828182845904523536"}, {"M_LOG2E", "1.44269504088896340736"},
      {"M_LOG10E", "0.434294481903251827651"}, {"M_LN2", "0.693147180559945309417"},
      {"M_LN10", "2.30258509299404568402"}, {"M_PI", "3.14159265358979323846"},
      {"M_PI_2", "1.57079632679489661923"}, {"M_PI_4", "0.785398163397448309616"},
      {"M_1_PI", "0.318309886183790671538"}, {"M_2_PI", "0.636619772367581343076"},
      {"M_2_SQRTPI", "1.12837916709551257390"}, {"M_SQRT2", "1.41421356237309504880"},
      {"M_SQRT1_2", "0.707106781186547524401"}};
  // clang-format on
  std::map<std::string, std::string> macros(std::begin(plain), std::end(plain));
  for (const auto& [name, value] : in_both_precisions) {
    macros[name] = value;
    macros[name + std::string("_F")] = value + std::string("f");
  }
  for (const char* name : {"NAN", "INFINITY", "HUGE_VAL", "HUGE_VALF", "FP_ILOGB0", "FP_ILOGBNAN",
                           "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE"}) {
    macros[name] = name;
  }
  macros["__kernel_exec(size, type)"] = macros["kernel_exec(size, type)"] =
      "__kernel __attribute__((work_group_size_hint(size, 1, 1))) "
      "__attribute__((vec_type_hint(type)))";
  return macros;
}

}  // namespace

// Neither is ever destroyed, as a thread may read a source while the process exits.
const std::map<std::string, std::string>& predefined_macros() {
  static const auto* const macros = new auto(make_predefined_macros());
  return *macros;
}

const Tokens& complex_header() {
  static const auto* const tokens = new auto(make_complex_header());
  return *tokens;
}

}  // namespace locum::user
