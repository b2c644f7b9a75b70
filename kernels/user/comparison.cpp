// Decides how far a device may be from the stand-in.
#include "user/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "locum/text.hpp"

namespace locum::user {
namespace {

// Integers that come from floats, such as a count of iterations, jump where rounding differs.
constexpr std::int64_t changed_for_each_stray = 50;
// One nudge gives only a rough idea of what the rounding at every step can do.
constexpr double margin_on_a_nudge = 32;

template <class T>
T number_at(const void* row, std::int64_t offset) {
  T value{};
  if (row != nullptr)
    std::memcpy(&value, static_cast<const std::byte*>(row) + offset, sizeof value);
  return value;
}

template <class T>
double gap_between(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::abs(double{a} - double{b});
  } else {
    return static_cast<double>(static_cast<std::uint64_t>(std::max(a, b)) -
                               static_cast<std::uint64_t>(std::min(a, b)));
  }
}

template <class T>
double default_tolerance(std::int64_t terms) {
  if (!std::is_floating_point_v<T>) return 0;
  const double rounding = static_cast<double>(std::numeric_limits<T>::epsilon()) / 2;
  return std::clamp(static_cast<double>(terms) * rounding, sizeof(T) == 4 ? 1e-4 : 1e-10, 1e-2);
}

}  // namespace

Fields fields_of(const Signature& kernel, const Plan& plan, std::size_t parameter) {
  const Parameter& declared = kernel.parameters[parameter];
  Fields fields{declared.bytes};
  for (std::int64_t lane = 0; declared.dtype && lane < declared.lanes; ++lane)
    fields.offsets[*declared.dtype].push_back(lane * size_of(*declared.dtype));
  for (const Field& field : declared.fields) fields.offsets[field.dtype].push_back(field.offset);
  if (!fields.offsets.empty()) return fields;
  // The parameter says nothing of its numbers, so the caller's array must.
  const DType dtype = plan.layouts[parameter].value().dtype();
  const DType real = dtype == DType::c64 ? DType::f32 : dtype == DType::c128 ? DType::f64 : dtype;
  return {size_of(real), {{real, {0}}}};
}

/// The numbers of one dtype, in rows of one length.
template <class T>
class Comparison::Column {
 public:
  Column(std::int64_t bytes, std::int64_t stride, std::span<const std::int64_t> offsets)
      : bytes_(bytes), stride_(stride), offsets_(offsets) {}

  /// Calls `visit` with each element's index, and a number from each row.
  template <class Visit>
  void pairs(const void* first, const void* second, const Visit& visit) const {
    for (std::int64_t at = 0, element = 0; at < bytes_; at += stride_, ++element) {
      for (const std::int64_t offset : offsets_)
        visit(element, number_at<T>(first, at + offset), number_at<T>(second, at + offset));
    }
  }

  std::vector<T> sorted(const void* row) const {
    std::vector<T> all;
    pairs(row, nullptr, [&](std::int64_t, T value, T) { all.push_back(value); });
    const auto numbers_end = std::partition(
        all.begin(), all.end(), [](T value) { return !std::isnan(static_cast<double>(value)); });
    std::sort(all.begin(), numbers_end);
    return all;
  }

 private:
  std::int64_t bytes_;
  std::int64_t stride_;
  std::span<const std::int64_t> offsets_;
};

template <class Visit>
void Comparison::for_each_column(const ArrayView& expected, const Visit& visit) const {
  for (const auto& field : fields_.offsets) {
    with_type(field.first, [&]<class T>(T) {
      if constexpr (std::is_arithmetic_v<T>)
        visit(Column<T>(expected.size(), fields_.stride, field.second));
    });
  }
}

template <class T>
Comparison::Allowance Comparison::allowance(const Column<T>& column, const ArrayView& expected,
                                            const std::optional<Nudged>& nudged) const {
  constexpr bool is_float = std::is_floating_point_v<T>;
  if (!is_float && !leeway_.uses_floats) return {};
  double largest = 0;
  std::int64_t changed = 0;
  column.pairs(expected.data(), before_, [&](std::int64_t, T wanted, T before) {
    const double size = std::abs(static_cast<double>(wanted));
    if (std::isfinite(size)) largest = std::max(largest, size);
    changed += gap_between(wanted, before) != 0;
  });
  const double share = leeway_.tolerance.value_or(default_tolerance<T>(leeway_.terms));
  const std::int64_t strays = changed / changed_for_each_stray;
  // A pixel may round the other way, and a device may flush a subnormal.
  if (!is_float) return {std::max(largest * share, std::min(1.0, largest / 128)), strays};
  const double gap = largest * share + static_cast<double>(std::numeric_limits<T>::min());
  if (!nudged) return {gap};
  double moved = 0;
  column.pairs(expected.data(), nudged->row.data(), [&](std::int64_t, T wanted, T other) {
    moved = std::max(moved, gap_between(wanted, other));
  });
  // What is left when large terms cancel has their errors. And a float may jump as a count does.
  const double wider =
      std::max(gap, std::min(margin_on_a_nudge * moved, nudged->largest_input * share));
  return {wider, moved > wider ? strays : 0};
}

Fault Comparison::compare(const ArrayView& got, const ArrayView& expected,
                          const std::optional<Nudged>& nudged) const {
  if (!has_changed(got, expected.data())) return std::nullopt;
  Fault fault;
  for_each_column(expected, [&]<class T>(const Column<T>& column) {
    Allowance left = allowance(column, expected, nudged);
    Fault first;
    column.pairs(got.data(), expected.data(), [&](std::int64_t element, T value, T wanted) {
      if (gap_between(value, wanted) <= left.gap) return;
      --left.strays;
      if (first) return;
      first =
          detail::concat("element ", element, " is ", +value, ", and the stand-in has ", +wanted,
                         std::is_floating_point_v<T> ? ", which is beyond the tolerance" : "");
    });
    if (!fault && left.strays < 0) fault = first;
  });
  return fault;
}

bool Comparison::agree_in_any_order(const ArrayView& got, const ArrayView& expected) const {
  bool agree = true;
  for_each_column(expected, [&]<class T>(const Column<T>& column) {
    // One stray would shift all that follow it, so none is allowed.
    const double gap = allowance(column, expected, std::nullopt).gap;
    agree = agree && std::ranges::equal(column.sorted(got.data()), column.sorted(expected.data()),
                                        [&](T a, T b) { return gap_between(a, b) <= gap; });
  });
  return agree;
}

bool has_changed(const ArrayView& row, const void* before) {
  const std::span bytes(row.data<std::uint8_t>(), row.size());
  if (before == nullptr) return std::ranges::any_of(bytes, std::identity());
  return !std::equal(bytes.begin(), bytes.end(), static_cast<const std::uint8_t*>(before));
}

}  // namespace locum::user
