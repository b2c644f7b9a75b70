// Compares the addresses of strided matrices.
#include "gemm/overlap.hpp"

#include <cstdlib>

namespace locum::matmul {
namespace {

struct Axis {
  std::int64_t step;  // In bytes, and not negative.
  std::int64_t length;

  std::int64_t reach() const { return step * (length - 1); }
};

/// A view's addresses.
struct Footprint {
  explicit Footprint(const ArrayView& view)
      : low(reinterpret_cast<std::intptr_t>(view.data())), element(size_of(view.dtype())) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::int64_t length = view.shape()[i];
      const std::int64_t step = length > 1 ? view.strides()[i] * element : 0;
      axes[i] = {std::abs(step), length};
      if (step < 0) low -= axes[i].reach();
    }
  }

  /// From the finest axis to the coarsest.
  void sort() { std::ranges::sort(axes, {}, &Axis::step); }

  /// The bytes that the first `count` axes span.
  std::int64_t span(std::size_t count) const {
    std::int64_t bytes = element;
    for (const Axis& axis : std::span(axes).first(count)) bytes += axis.reach();
    return bytes;
  }

  std::int64_t low;
  std::int64_t element;
  std::array<Axis, 3> axes{};
};

}  // namespace

bool may_overlap(const ArrayView& one, const ArrayView& other) {
  if (one.size() == 0 || other.size() == 0) return false;
  Footprint x(one);
  Footprint y(other);
  const std::int64_t gap = y.low - x.low;
  if (gap >= x.span(3) || -gap >= y.span(3)) return false;
  x.sort();
  y.sort();
  // Blocks of one matrix repeat with its leading dimension, so compare them within one period.
  const std::int64_t period = std::max(x.axes[2].step, y.axes[2].step);
  if (period == 0) return true;
  const auto width = [&](const Footprint& it) {
    return it.span(it.axes[2].step == period ? 2 : 3);
  };
  const std::int64_t shift = (gap % period + period) % period;
  return shift < width(x) || width(y) > period - shift;
}

bool overlaps_itself(const ArrayView& view) {
  if (view.contiguous()) return false;
  Footprint footprint(view);
  footprint.sort();
  bool nested = true;
  for (std::size_t i = 0; i < 3; ++i) {
    const Axis& axis = footprint.axes[i];
    if (axis.length > 1 && axis.step == 0) return true;
    nested = nested && (axis.length == 1 || axis.step >= footprint.span(i));
  }
  if (nested) return false;

  // Axes that interleave are rare, so simply look for a step along two that the finest undoes.
  const auto [fine, middle, coarse] = footprint.axes;
  for (std::int64_t i = 0; i < coarse.length; ++i) {
    for (std::int64_t j = i == 0 ? 1 : 1 - middle.length; j < middle.length; ++j) {
      const std::int64_t gap = std::abs(i * coarse.step + j * middle.step);
      if (gap == 0 || (gap <= fine.reach() && gap % fine.step == 0)) return true;
    }
  }
  return false;
}

}  // namespace locum::matmul
