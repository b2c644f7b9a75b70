// Applies single functions on the device under test, and says what they should give.
#pragma once

#include <complex>

#include "devices/on_device.hpp"

namespace locum::test {

using Exact = std::complex<long double>;

/// One function's arguments and result, each of which a test's type holds exactly.
struct Point {
  Exact z{};
  Exact w{};  ///< For mul, div and pow.
  Exact value{};
};
using Points = std::vector<Point>;

/// As an expression names them, with mul and div for the operators.
extern const Strings function_names;

inline bool is_complex(DType type) { return type == DType::c64 || type == DType::c128; }
inline bool is_single(DType type) { return type == DType::f32 || type == DType::c64; }

/// By the C library.
Exact exact_value(const std::string& function, bool complex, Exact z, Exact w = {});

class Functions : public OnDevice {
 protected:
  void SetUp() override;

  static bool thorough();
  /// The floating types that the device has.
  static std::vector<DType> types();
  static std::vector<DType> complex_types();
  static Exact rounded(DType type, Exact z);
  static bool keeps_subnormals(DType type);

  static Array array_of(DType type, const Points& points, Exact Point::*member);
  static std::vector<Exact> evaluated(DType type, std::size_t count, const std::string& text,
                                      const std::vector<NamedOperand>& operands);
  static std::vector<Exact> apply(const std::string& function, DType type, const Points& points);

  /// Expects every value to within the promised error, and special values exactly.
  static void expect_values(const std::string& function, DType type, Points points);
};

}  // namespace locum::test
