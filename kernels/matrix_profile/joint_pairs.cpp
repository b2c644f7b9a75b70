// The tables and reference gaps of a joint sweep.
#include "matrix_profile/joint_pairs.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "matrix_profile/programs.hpp"

namespace locum::mp {
namespace {

/// The window's share of a gap, which is half its squared length once it is normalised.
double floor_of(const Series& series, std::int64_t index) {
  const double norm = series.norm(index);
  if (std::isnan(norm)) return std::numeric_limits<double>::infinity();
  return series.metric().raw || norm == 0 ? 0 : 0.5;
}

template <class T>
void fill_joint_steps(const Series& series, std::int64_t first, std::int64_t count, T* out) {
  for (int row = 0; row < LOCUM_MP_STEPS; ++row) {
    std::copy_n(series.steps().data<T>() + row * series.windows() + first, count,
                out + row * count);
  }
  const std::uint8_t* states = series.states().data() + first;
  for (std::int64_t i = 0; i < count; ++i) {
    out[LOCUM_MP_FLOOR * count + i] = static_cast<T>(floor_of(series, first + i));
    if (states[i] == LOCUM_MP_RESTART) {
      out[LOCUM_MP_DF * count + i] = std::numeric_limits<T>::quiet_NaN();
    }
  }
}

Array joint_steps(const Series& series, std::int64_t members) {
  const std::int64_t length = series.samples().size() / members;
  const std::int64_t count = length - series.window() + 1;
  Array table(series.type(), {members * LOCUM_MP_JOINT_STEPS, count});
  const MutableView view = table;
  series.team().share(members, 1 + (1 << 14) / count, [&](std::int64_t first, std::int64_t some) {
    for (std::int64_t member = first; member < first + some; ++member) {
      const std::int64_t at = member * LOCUM_MP_JOINT_STEPS * count;
      if (series.type() == DType::f32) {
        fill_joint_steps(series, member * length, count, view.data<float>() + at);
      } else {
        fill_joint_steps(series, member * length, count, view.data<double>() + at);
      }
    }
  });
  return table;
}

std::vector<double> running_sums(std::vector<double> distances, const Ordering& ordering) {
  ordering.sort(distances);
  std::partial_sum(distances.begin(), distances.end(), distances.begin());
  return distances;
}

}  // namespace

void Ordering::sort(std::span<double> distances) const {
  std::sort(distances.begin() + fixed, distances.end());
  if (falling) std::reverse(distances.begin() + fixed, distances.end());
}

std::vector<std::int64_t> Ordering::of(std::span<const double> distances) const {
  std::vector<std::int64_t> order(distances.size());
  std::iota(order.begin(), order.end(), 0);
  const double sign = falling ? -1 : 1;
  std::sort(order.begin() + fixed, order.end(), [&](std::int64_t a, std::int64_t b) {
    return std::pair(sign * distances[a], a) < std::pair(sign * distances[b], b);
  });
  return order;
}

JointPairs::Steps::Steps(const Series& series, std::int64_t members)
    : table(joint_steps(series, members)), buffer(table) {}

JointPairs::JointPairs(const Series& rows, const Series& columns, const Ordering& ordering)
    : Pairs(rows, columns, ordering.members),
      ordering_(ordering),
      program_(joint_program(rows.metric(), ordering.members)),
      row_steps_(std::make_shared<Steps>(rows, ordering.members)),
      column_steps_(&rows == &columns ? row_steps_
                                      : std::make_shared<Steps>(columns, ordering.members)) {}

double JointPairs::operations_per_cell() const {
  const auto members = static_cast<double>(layers());
  const double each = metric().p == 1 || metric().p == 2 ? 40 : 400;
  return members * (each + std::pow(std::log2(members), 2));
}

void JointPairs::set_params(const locum_mp_params& block, Task& task) const {
  task.set_params(
      locum_mp_joint_params{block, ordering_.fixed, ordering_.falling ? 1 : 0, metric().p});
}

void JointPairs::add_operands(Axis axis, std::int64_t first, std::int64_t count, Task& task) const {
  const Series& ours = series(axis);
  const Steps& steps = axis == Axis::rows ? *row_steps_ : *column_steps_;
  const ArrayView samples(ours.samples().data(), Layout(ours.type(), {layers(), length(axis)}));
  task.operands.push_back(
      Operand::read(samples.slice(1, first, count + window() - 1), &ours.samples_buffer()));
  task.operands.push_back(Operand::read(steps.table.view().slice(1, first, count), &steps.buffer));
}

float JointPairs::no_gap() const {
  return std::bit_cast<float>(std::uint32_t{LOCUM_MP_NO_RAW_GAP});
}

Pairs::Windows JointPairs::windows_at(Axis axis, std::int64_t index) const {
  Windows all;
  for (std::int64_t member = 0; member < layers(); ++member, index += length(axis)) {
    reference::Shape& shape =
        all.emplace_back(metric().shape(series(axis).samples(), index, window()));
    if (!metric().raw && series(axis).norm(index) == 0) std::ranges::fill(shape, 0);
  }
  return all;
}

Gap JointPairs::distance(const reference::Shape& ours, const reference::Shape& theirs) const {
  if (ours.empty() || theirs.empty()) return {std::numeric_limits<double>::infinity(), 0};
  const Metric& how = metric();
  if (how.raw) {
    const double length = reference::minkowski(ours, theirs, how.p);
    const double share = how.type == DType::f32 ? 1e-3 : 1e-8;
    return {length, share / how.p * length + joint_resolution(how)};
  }
  const double gap = reference::gap(ours, theirs);
  const double allowed = how.tolerance(ours, gap);
  return {std::sqrt(gap), allowed / std::sqrt(std::max(gap, allowed))};
}

// A layer's gap never falls when a distance rises, so it lies between those of their bounds.
std::vector<Gap> JointPairs::gaps(const Windows& ours, const Windows& theirs) const {
  std::vector<double> exact;
  std::vector<double> least;
  std::vector<double> most;
  for (std::size_t member = 0; member < ours.size(); ++member) {
    const Gap one = distance(ours[member], theirs[member]);
    exact.push_back(one.value);
    least.push_back(one.value - one.allowed);
    most.push_back(one.value + one.allowed);
  }
  for (auto* sums : {&exact, &least, &most}) *sums = running_sums(std::move(*sums), ordering_);
  std::vector<Gap> all;
  for (std::size_t layer = 0; layer < exact.size(); ++layer) {
    const double sum = exact[layer];
    const double rounding = 0x1p-23 * static_cast<double>(layer + 6) * sum;
    const double spread = std::max(most[layer] - sum, sum - least[layer]);
    all.push_back({sum, std::isinf(sum) ? 0 : spread + rounding});
  }
  return all;
}

}  // namespace locum::mp
