// A square product, self-joins and three sums, on seeded data.
#include "workloads.hpp"

#include "locum/elementwise.hpp"
#include "locum/gemm.hpp"
#include "locum/matrix_profile.hpp"
#include "locum/reduce.hpp"
#include "locum/tasks/gemm.h"
#include "locum/tasks/matrix_profile.h"
#include "locum/tasks/reduce.h"
#include "random.hpp"

namespace locum::tuning {
namespace {

Array filled(DType type, const Dims& shape, const std::function<double()>& next) {
  Array array(type, shape);
  if (type == DType::f64) {
    std::ranges::generate(array.values<double>(), next);
  } else {
    std::ranges::generate(array.values<float>(), [&] { return static_cast<float>(next()); });
  }
  return array;
}

/// Small whole numbers, which add up exactly in any order. It is made on the device, so that many
/// workers can have one without the host's memory or a transfer.
Resident square_of(Runtime& runtime, DType type, std::int64_t side, std::uint64_t seed,
                   const Control& control) {
  detail::Random random(seed);
  const auto next = [&] { return static_cast<double>(1 + random.below(7)); };
  const Resident column = runtime.upload(filled(type, {side, 1}, next), control);
  const Resident row = runtime.upload(filled(type, {1, side}, next), control);
  return evaluate(runtime, column + row, {control});
}

/// The answer is a hash of each result's bytes.
Run exactly(const std::vector<Resident>& results) {
  Run run;
  for (const Resident& result : results) run.reports.push_back(result.report());
  run.answer = [results](const Control& control) {
    std::vector<double> hashes;
    for (const Resident& result : results) {
      const std::string_view bytes(static_cast<const char*>(result.view(control).data()),
                                   result.size() * size_of(result.dtype()));
      hashes.push_back(static_cast<double>(std::hash<std::string_view>()(bytes)));
    }
    return hashes;
  };
  return run;
}

Loaded load_product(Runtime& runtime, DType type, std::int64_t side, const Control& loading) {
  return [&runtime, a = square_of(runtime, type, side, 1, loading),
          b = square_of(runtime, type, side, 2, loading)](const Control& control) {
    return exactly({gemm(runtime, a, b, {.control = control})});
  };
}

Loaded load_sums(Runtime& runtime, DType type, std::int64_t side, const Control& loading) {
  return [&runtime, x = square_of(runtime, type, side, 3, loading)](const Control& control) {
    const auto sum = [&](std::optional<std::int64_t> axis) {
      return reduce(runtime, Reduction::sum, x, {.axis = axis, .control = control});
    };
    return exactly({sum({}), sum(0), sum(1)});
  };
}

/// Two series, because a batch is swept and never screened. The answer is each window's 1 - r.
Loaded load_self_joins(Runtime& runtime, DType type, std::int64_t length, const Control&) {
  constexpr std::int64_t window = 100;
  static_assert(window < LOCUM_MP_LONG_WINDOW, "longer windows may run a program without shapes");
  detail::Random random(4);
  double level = 0;
  const auto series = std::make_shared<Array>(
      filled(type, {2, length}, [&] { return level = 0.99 * level + random.signed_unit(); }));
  return [&runtime, series](const Control& control) {
    const auto profiles = matrix_profiles(runtime, *series, {.window = window, .control = control});
    std::vector<double> gaps;
    for (const Profile& profile : profiles) {
      for (const double distance : profile.distance)
        gaps.push_back(distance * distance / (2 * window));
    }
    return Run{{profiles.front().report},
               [gaps = std::move(gaps)](const Control&) { return gaps; }};
  };
}

}  // namespace

std::span<const Workload> workloads() {
  constexpr std::int64_t longest = 1 << 20;
  static const auto* const all = new std::vector<Workload>{
      {{LOCUM_GEMM_KERNEL, "f32"}, DType::f32, 128, 4096, 8, 4, 0, 3, load_product},
      {{LOCUM_GEMM_KERNEL, "f64"}, DType::f64, 128, 4096, 8, 4, 0, 3, load_product},
      {{LOCUM_MP_KERNEL, "sweep/f64"}, DType::f64, 1024, longest, 4, 0, 3e-6, 3, load_self_joins},
      {{LOCUM_MP_KERNEL, "sweep/f32"}, DType::f32, 1024, longest, 4, 0, 1e-3, 3, load_self_joins},
      {{LOCUM_REDUCE_KERNEL, "sum/f32/f32"}, DType::f32, 256, 16384, 4, 1, 0, 2, load_sums},
  };
  return *all;
}

}  // namespace locum::tuning
