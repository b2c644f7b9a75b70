// Evaluates single functions, and measures their errors against the C library's long double.
#include "devices/elementwise/functions.hpp"

#include <map>

#include "locum/text.hpp"
#include "platform/numbers.hpp"

namespace locum::test {
namespace {

using detail::concat;

// Only glibc's complex functions are good enough to judge by. locum's own are judged by those in
// `scripts/cross posix`.
#ifdef __GLIBC__
namespace exact = std;
#else
namespace exact = os::math;
#endif

long double power_of(long double x, long double y) { return std::pow(x, y); }

Exact power_of(Exact z, Exact w) {
#ifndef __GLIBC__
  if (z != 0.0L) return exact::exp(w * exact::log(z));
#endif
  return std::pow(z, w);
}

bool takes_two(const std::string& name) { return name == "mul" || name == "div" || name == "pow"; }

template <class Number>
Exact value_of(const std::string& name, Number z, Number w) {
#define ENTRY(function)                                                     \
  {                                                                         \
#function, [](Number a, Number) -> Exact { return exact::function(a); } \
  }
  static const std::map<std::string, Exact (*)(Number, Number)> table{
      {"mul", [](Number a, Number b) -> Exact { return a * b; }},
      {"div", [](Number a, Number b) -> Exact { return a / b; }},
      {"pow", [](Number a, Number b) -> Exact { return b == 0.0L ? 1 : power_of(a, b); }},
      {"arg", [](Number a, Number) -> Exact { return std::arg(Exact(a)); }},
      ENTRY(abs),
      ENTRY(sqrt),
      ENTRY(exp),
      ENTRY(log),
      ENTRY(sin),
      ENTRY(cos),
      ENTRY(tan),
      ENTRY(sinh),
      ENTRY(cosh),
      ENTRY(tanh),
      ENTRY(asin),
      ENTRY(acos),
      ENTRY(atan),
      ENTRY(asinh),
      ENTRY(acosh),
      ENTRY(atanh)};
#undef ENTRY
  return table.at(name)(z, w);
}

std::string call_of(const std::string& name) {
  if (!takes_two(name)) return concat(name, "(z_", name, ')');
  return concat("(z_", name, name == "mul" ? "*" : name == "div" ? "/" : "**", "w_", name, ')');
}

/// Arguments where no part of the function is negative.
Point harmless(const std::string& name, bool complex) {
  for (const Exact z : {Exact(2, 0.5), Exact(0.5, 0.5), Exact(0.5, -0.5)}) {
    const Exact value = exact_value(name, complex, z, 1);
    if (value.real() >= 0 && value.imag() >= 0) return {z, 1};
  }
  throw std::logic_error("no harmless argument for " + name);
}

long double unit_in_last_place(DType type, long double size) {
  const int lowest = is_single(type) ? -126 : -1022;
  return std::ldexp(1.0L, std::max(std::ilogb(size), lowest) - (is_single(type) ? 23 : 52));
}

bool is_finite(Exact z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }
bool is_infinite(Exact z) { return std::isinf(z.real()) || std::isinf(z.imag()); }

bool is_subnormal_float(Exact z) {
  return std::fpclassify(static_cast<float>(z.real())) == FP_SUBNORMAL ||
         std::fpclassify(static_cast<float>(z.imag())) == FP_SUBNORMAL;
}

/// Whether Annex G leaves a sign open: where an angle is lost, or a NaN would have given the sign.
bool has_open_signs(Exact z, Exact value) {
  const bool has_nan = std::isnan(std::abs(z.real()) + std::abs(z.imag()) + std::abs(value.real()) +
                                  std::abs(value.imag()));
  return has_nan || (std::isinf(z.real()) && std::isinf(z.imag()) && is_finite(value));
}

long double unit_of_error(const std::string& function, DType type, const Point& point,
                          bool flushes) {
  const auto if_finite = [](long double part) { return std::isfinite(part) ? part : 0; };
  const long double size = std::hypot(if_finite(point.value.real()), if_finite(point.value.imag()));
  const long double unit = std::max(unit_in_last_place(type, size), flushes ? 0x1p-127L : 0);
  if (function != "pow") return unit;
  return unit * std::max({1.0L, if_finite(std::abs(point.w)),
                          if_finite(std::abs(point.w * std::log(point.z)))});
}

long double units_of_error(const std::string& function, DType type, const Point& point,
                           Exact actual, Exact nearest, bool flushes) {
  // Of complex arithmetic, Annex G asks only that an infinity be one.
  const bool is_arithmetic = is_complex(type) && takes_two(function);
  if (is_arithmetic && is_infinite(point.value)) return is_infinite(actual) ? 0 : INFINITY;

  const long double unit = unit_of_error(function, type, point, flushes);
  const long double overflow = is_single(type) ? 0x1p128L : std::ldexp(1.0L, 1024);
  const auto error = [&](long double got, long double exact, long double best) -> long double {
    if (std::isnan(exact) && std::isnan(got)) return 0;
    if (has_open_signs(point.z, point.value)) got = std::copysign(got, exact);
    const bool same_zero = got == 0 && std::signbit(got) == std::signbit(exact);
    if (exact == 0 && !is_arithmetic && !same_zero) return INFINITY;
    if (got == best) return 0;
    // An infinity stands for anything past the largest number.
    return std::abs(std::clamp(got, -overflow, overflow) - exact) / unit;
  };
  return std::hypot(
      error(actual.real(), point.value.real(), nearest.real()),
      is_complex(type) ? error(actual.imag(), point.value.imag(), nearest.imag()) : 0);
}

std::string text_of(Exact z) {
  return concat('(', static_cast<double>(z.real()), ", ", static_cast<double>(z.imag()), ')');
}

}  // namespace

const Strings function_names{"mul",  "div",  "pow",  "abs",   "arg",   "sqrt", "exp",
                             "log",  "sin",  "cos",  "tan",   "sinh",  "cosh", "tanh",
                             "asin", "acos", "atan", "asinh", "acosh", "atanh"};

Exact exact_value(const std::string& function, bool complex, Exact z, Exact w) {
  return complex ? value_of(function, z, w) : value_of(function, z.real(), w.real());
}

void Functions::SetUp() {
  // A driver's variants share the functions' text, and each would be one more long build.
  LOCUM_NEEDS(on_cpu_plugin() || thorough() || GetParam() == "tuned");
}

bool Functions::thorough() { return std::getenv("LOCUM_TEST_LONG") != nullptr; }

std::vector<DType> Functions::types() {
  if (!has_f64()) return {DType::c64, DType::f32};
  return {DType::c64, DType::c128, DType::f32, DType::f64};
}

std::vector<DType> Functions::complex_types() {
  return has_f64() ? std::vector{DType::c64, DType::c128} : std::vector{DType::c64};
}

Exact Functions::rounded(DType type, Exact z) {
  const Exact narrowed = is_single(type) ? Exact(std::complex<float>(z)) : std::complex<double>(z);
  return is_complex(type) ? narrowed : narrowed.real();
}

bool Functions::keeps_subnormals(DType type) {
  return !is_single(type) || apply("mul", type, {{0x1p-140L, 0x1p20L}}).front().real() != 0;
}

Array Functions::array_of(DType type, const Points& points, Exact Point::*member) {
  Array array(type, {std::ssize(points)});
  void* const data = array.view().data();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Exact z = points[i].*member;
    if (type == DType::f32) static_cast<float*>(data)[i] = static_cast<float>(z.real());
    if (type == DType::f64) static_cast<double*>(data)[i] = static_cast<double>(z.real());
    if (type == DType::c64) static_cast<std::complex<float>*>(data)[i] = z;
    if (type == DType::c128) static_cast<std::complex<double>*>(data)[i] = z;
  }
  return array;
}

std::vector<Exact> Functions::evaluated(DType type, std::size_t count, const std::string& text,
                                        const std::vector<NamedOperand>& operands) {
  const auto into = [&]<class T>(T) {
    std::vector<T> values(count);
    expect_ran(evaluate_into(runtime(), text, operands, values));
    return std::vector<Exact>(values.begin(), values.end());
  };
  return type == DType::f32   ? into(float{})
         : type == DType::f64 ? into(double{})
         : type == DType::c64 ? into(std::complex<float>{})
                              : into(std::complex<double>{});
}

// A build for each function would take minutes. So a driver gets one sum of all of them, in which
// the others are weighted by -0, the only number that leaves every sum as it was.
std::vector<Exact> Functions::apply(const std::string& function, DType type, const Points& points) {
  const bool alone = on_cpu_plugin() || GetParam() != "tuned";
  std::string text;
  std::vector<Array> arrays;
  std::vector<NamedOperand> operands;
  for (const std::string& name : alone ? Strings{function} : function_names) {
    const Points at = name == function ? points : Points{harmless(name, is_complex(type))};
    operands.push_back({"z_" + name, arrays.emplace_back(array_of(type, at, &Point::z))});
    operands.push_back({"w_" + name, arrays.emplace_back(array_of(type, at, &Point::w))});
    operands.push_back({"k_" + name, name == function ? 1.0 : -0.0});
    text += alone ? call_of(name) : concat(text.empty() ? "" : "+", "k_", name, '*', call_of(name));
  }
  std::vector<Exact> values = evaluated(type, points.size(), text, operands);
  for (Exact& value : values) {
    if (function == "abs" || function == "arg") value.imag(0);
  }
  return values;
}

void Functions::expect_values(const std::string& function, DType type, Points points) {
  const bool flushes = !keeps_subnormals(type);
  std::erase_if(points, [&](const Point& point) {
    return flushes && (is_subnormal_float(point.z) || is_subnormal_float(point.w));
  });
  const std::vector<Exact> values = apply(function, type, points);
  int failures = 0;
  long double worst = 0;
  for (std::size_t i = 0; i < points.size() && failures < 5; ++i) {
    const auto& [z, w, value] = points[i];
    const long double error =
        units_of_error(function, type, points[i], values[i], rounded(type, value), flushes);
    worst = std::max(worst, error);
    if (error <= 8) continue;
    ++failures;
    ADD_FAILURE() << to_string(type) << ' ' << function << text_of(z) << text_of(w) << " is "
                  << text_of(values[i]) << ", not " << text_of(value) << ": " << error << " units";
  }
  if (thorough()) std::cout << to_string(type) << ' ' << function << " errs by " << worst << '\n';
}

}  // namespace locum::test
