// Centres and scales a series, and splits it into pairs of floats.
#include "matrix_profile/screen_pairs.hpp"

#include <cmath>
#include <limits>

#include "matrix_profile/programs.hpp"
#include "matrix_profile/steps.hpp"

namespace locum::mp {
namespace {

template <class T>
T median_or_zero(std::vector<T> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// A value that no fit window holds may be anything finite.
void split_value(double value, float& high, float& low) {
  if (!(std::abs(value) < 0x1p56)) value = 0;
  high = static_cast<float>(value);
  low = static_cast<float>(value - high);
}

}  // namespace

Scaling::Scaling(const Series& series)
    : moments_(series.moments().data<double>()),
      windows_(series.windows()),
      root_(std::sqrt(static_cast<double>(series.window()))) {
  std::vector<std::int64_t> typical;
  for (std::int64_t i = 0; i < windows_; ++i) {
    if (!(series.norm(i) > 0)) continue;
    typical.push_back(i);
    i += windows_ / 128;
  }
  std::vector<int> exponents(typical.size());
  std::ranges::transform(typical, exponents.begin(), [&](std::int64_t i) {
    return std::ilogb(moments_[LOCUM_MP_SCALE * windows_ + i]) - std::ilogb(series.norm(i));
  });
  scale_ = std::ldexp(1.0, std::clamp(median_or_zero(exponents), -1022, 1022));
  std::vector<double> means;
  for (const std::int64_t i : typical) {
    if (std::isfinite(mean(i))) means.push_back(mean(i));
  }
  centre_ = median_or_zero(means);
}

bool Scaling::fits(std::int64_t index) const {
  if (!(moments_[LOCUM_MP_NORM * windows_ + index] > 0)) return true;
  const double size = norm(index);
  return size >= 0x1p-40 && size <= 0x1p40 && root_ * std::abs(mean(index)) <= 0x1p16 * size;
}

ScreenTables::ScreenTables(const Series& series)
    : window_(series.window()),
      samples_(DType::f32, {2, series.samples().size()}),
      windows_(DType::f32, {LOCUM_MP_SCREEN_ROWS, series.windows()}),
      unfit_(static_cast<std::size_t>(series.windows())),
      samples_buffer_(samples_),
      windows_buffer_(windows_) {
  const Scaling scaling(series);
  const std::int64_t length = series.samples().size();
  const std::int64_t windows = series.windows();
  float* samples = samples_.values<float>().data();
  float* table = windows_.values<float>().data();
  series.team().share(length, least_windows, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t i = first; i < first + count; ++i) {
      split_value(scaling.sample(reference::sample(series.samples(), i)), samples[i],
                  samples[length + i]);
      if (i >= windows) continue;
      unfit_[i] = scaling.fits(i) ? 0 : 1;
      const bool present = series.norm(i) > 0 && unfit_[i] == 0;
      split_value(present ? scaling.mean(i) : 0, table[LOCUM_MP_SCREEN_MEAN * windows + i],
                  table[LOCUM_MP_SCREEN_MEAN_LOW * windows + i]);
      table[LOCUM_MP_SCREEN_INVERSE * windows + i] = present
                                                         ? static_cast<float>(1 / scaling.norm(i))
                                                         : std::numeric_limits<float>::quiet_NaN();
    }
  });
}

void ScreenTables::add_operands(std::int64_t first, std::int64_t count, Task& task) const {
  task.operands.push_back(
      Operand::read(samples_.view().slice(1, first, count + window_ - 1), &samples_buffer_));
  task.operands.push_back(Operand::read(windows_.view().slice(1, first, count), &windows_buffer_));
}

bool ScreenTables::fit(std::int64_t first, std::int64_t end) const {
  return std::count(unfit_.begin() + first, unfit_.begin() + end, std::uint8_t{1}) == 0;
}

ScreenPairs::ScreenPairs(const Series& rows, const Series& columns, ScreenShape shape,
                         double operations_per_cell)
    : PlainPairs(rows, columns),
      shape_(shape),
      operations_per_cell_(operations_per_cell),
      rows_(rows) {
  if (&columns != &rows) columns_.emplace(columns);
}

const Program& ScreenPairs::program(std::int64_t) const { return screen_program(); }

}  // namespace locum::mp
