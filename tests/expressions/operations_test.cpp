// The table of operations, and two users of the C library: the reference and the CPU's scalar pass.
// Each is held to mpmath's values, since a mistake that they shared would pass a comparison.
#include <set>
#include <sstream>

#include "elementwise/block.hpp"
#include "elementwise/reference.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

struct KnownValue {
  std::string name;
  ew::Operation operation = 0;
  bool complex = false;
  std::complex<double> z;
  std::complex<double> w;
  std::complex<double> value;
};

std::vector<KnownValue> known_values() {
  std::stringstream file;
  file <<
#include "function_values.txt.inc"
      ;
  const auto& table = detail::operation_table;
  std::vector<KnownValue> rows;
  for (KnownValue row; file >> row.name >> row.complex; rows.push_back(row)) {
    for (std::complex<double>* number : {&row.z, &row.w, &row.value}) {
      std::array<double, 2> parts{};
      file >> parts[0] >> parts[1];
      *number = {parts[0], parts[1]};
    }
    row.operation = static_cast<ew::Operation>(
        std::ranges::find(table, row.name, &ew::Traits::name) - table.begin());
  }
  return rows;
}

TEST(Operations, KeepTheirReleasedValuesAndNames) {
  Strings names(LOCUM_EW_OPERATION_COUNT);
#define NAME_AT_VALUE(constant, name) names.at(LOCUM_EW_##constant) = (name);
  LOCUM_EW_OPERATIONS(NAME_AT_VALUE)
#undef NAME_AT_VALUE
  const Strings released{"array", "scalar", "add",  "sub",   "mul",   "div",     "pow",    "cast",
                         "neg",   "conj",   "real", "imag",  "arg",   "abs",     "sqrt",   "log",
                         "asin",  "acos",   "atan", "asinh", "acosh", "atanh",   "exp",    "sin",
                         "cos",   "tan",    "sinh", "cosh",  "tanh",  "besselj", "hankel1"};
  names.resize(released.size());
  EXPECT_EQ(names, released);
}

TEST(Operations, TheReferenceAgreesWithMpmathOnEveryOne) {
  std::set<std::string_view> untested;
  for (const ew::Traits& traits : detail::operation_table) {
    // The others give no floating-point number of their own.
    if (!traits.is_leaf() && traits.arity < 3 && traits.types != ew::Traits::Types::bits &&
        traits.result != ew::Traits::Result::boolean) {
      untested.insert(traits.name);
    }
  }
  for (const KnownValue& row : known_values()) {
    const DType type = row.complex ? DType::c128 : DType::f64;
    const std::complex<double> found(
        ew::reference::apply(row.operation, type, {row.z, type}, {row.w, type}, 1).number);
    EXPECT_LE(std::abs(found - row.value), 0x1p-51 * std::abs(row.value)) << row.name << row.z;
    untested.erase(row.name);
  }
  EXPECT_THAT(untested, testing::IsEmpty());
}

template <class T>
std::complex<double> by_scalar_pass(const KnownValue& row) {
  const std::array<T, 4> in{T(row.z.real()), T(row.z.imag()), T(row.w.real()), T(row.w.imag())};
  std::array<T, 2> out{};
  const auto type = static_cast<std::int32_t>(dtype_of<T>);
  cpu::ew::run_scalar_pass({{row.operation, row.complex, type, type, 1},
                            {in.data(), &in[1], &in[2], &in[3]},
                            {out.data(), &out[1]},
                            1},
                           true);
  return {out[0], out[1]};
}

TEST(Operations, TheScalarPassAgreesWithMpmath) {
  int tested = 0;
  for (const KnownValue& row : known_values()) {
    // The others are single instructions, or are made complex first.
    const ew::Traits& traits = ew::traits_of(row.operation);
    const bool is_function = traits.propagation == ew::Traits::Propagation::smooth ||
                             traits.propagation == ew::Traits::Propagation::periodic;
    const bool is_reached =
        row.complex
            ? traits.is_costly() || row.name == "mul" || row.name == "div"
            : is_function && traits.reals != ew::Traits::Reals::to_complex && row.name != "atan2";
    if (!is_reached) continue;
    const double size = std::abs(row.value);
    EXPECT_LE(std::abs(by_scalar_pass<float>(row) - row.value), 0x1p-22 * size)
        << row.name << row.z;
    EXPECT_LE(std::abs(by_scalar_pass<double>(row) - row.value),
              (traits.has_order() ? 1e-12 : 0x1p-50) * size)
        << row.name << row.z;
    ++tested;
  }
  EXPECT_GT(tested, 70);
}

}  // namespace
}  // namespace locum::test
