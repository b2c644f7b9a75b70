// Makes a kernel's result, and keeps enough to make it again.
#include "resident/produce.hpp"

#include <algorithm>

#include "arrays/packing.hpp"
#include "resident/job_state.hpp"
#include "resident/resident_state.hpp"

namespace locum::detail {
namespace {

/// Null for an input that a recipe must copy, since it is not this runtime's to keep.
std::shared_ptr<Value> shared_value(const Input& input, const JobState& job) {
  if (input.resident() == nullptr) return nullptr;
  Ownership& state = ResidentState::of(*input.resident());
  return &Engine::of(state.runtime) == &job.engine ? state.value : nullptr;
}

std::shared_ptr<Value> snapshot(const ArrayView& view, ThreadTeam& team) {
  auto value = std::make_shared<Value>(packed(view));
  copy_distinct(view, value->view(), team);
  value->set_on_host();
  value->abandon();
  return value;
}

/// A result stays on its device unless bringing it back costs less than copying the inputs.
bool worth_leaving(std::int64_t result_bytes, std::span<const Input> inputs, const JobState& job) {
  constexpr std::int64_t negligible_bytes = 1 << 16;
  std::int64_t copied = 0;
  for (const Input& input : inputs) copied += shared_value(input, job) ? 0 : packed_bytes(input);
  return copied <= std::max(result_bytes, negligible_bytes);
}

Origin origin_of(JobState& job, std::span<const Input> inputs, std::span<const ArrayView> views,
                 Recipe recipe) {
  const Report& call = job.report.so_far();
  Origin origin{call.kernel,       call.dtype,   call.shapes, {},        {},
                std::move(recipe), call.variant, true,        job.queued};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto value = shared_value(inputs[i], job);
    origin.inputs.push_back(value ? value : snapshot(views[i], job.team));
    origin.windows.push_back(value ? ResidentState::window_of(*inputs[i].resident())
                                   : Window{packed(views[i])});
  }
  return origin;
}

std::vector<ArrayView> begin_producing(Job& job, JobState& state, std::span<const Input> inputs) {
  state.or_fail([&] { state.engine.history.trim(state); });
  std::vector<ArrayView> views;
  views.reserve(inputs.size());
  for (const Input& input : inputs) views.push_back(job.use(input));
  return views;
}

void keep_on_device(JobState& state, const std::shared_ptr<Value>& result, Origin origin) {
  result->set_origin(std::move(origin));
  state.or_fail([&] { state.engine.history.add(result, state); });
}

void keep_on_host(JobState& state, Value& result) {
  result.set_on_host();
  result.drop_copy();
  // So that the calls that follow return to the device, once it can serve them.
  Device* home = state.placement.home();
  result.set_home(result.view().size() > 1 ? home : nullptr);
}

/// Rebuilds the outputs of one call. The first that is wanted makes them all, so that they agree
/// even if the call's results depend on the order of its work.
class Siblings {
 public:
  Siblings(std::span<const Layout> layouts, Recipes remake)
      : layouts_(layouts.begin(), layouts.end()), remake_(std::move(remake)) {}

  void rebuild(std::size_t which, Job& job, std::span<const ArrayView> inputs,
               const MutableView& output) {
    const auto turn =
        JobState::of(job).or_fail([&] { return JobState::of(job).monitor.lock(mutex_); });
    if (!spare_.empty() && spare_[which].size() > 0)
      return copy(std::exchange(spare_[which], Array()), output);
    std::vector<Array> made(layouts_.size());
    std::vector<MutableView> outputs;
    for (std::size_t i = 0; i < made.size(); ++i) {
      if (i != which) made[i] = Array(layouts_[i].dtype(), layouts_[i].shape());
      outputs.push_back(i == which ? output : made[i].view());
    }
    remake_(job, inputs, outputs);
    spare_ = std::move(made);
  }

 private:
  std::vector<Layout> layouts_;
  Recipes remake_;
  std::timed_mutex mutex_;
  std::vector<Array> spare_;
};

}  // namespace

Resident produce(Job& job, JobState& state, std::span<const Input> inputs, const Layout& layout,
                 Recipe recipe) {
  const std::vector<ArrayView> views = begin_producing(job, state, inputs);
  auto result = std::make_shared<Value>(layout);
  Placement& placement = state.placement;
  placement.set_fresh(result->view());
  if (layout.size() > 1 && placement.home() != nullptr &&
      worth_leaving(result->bytes(), inputs, state)) {
    placement.add_output(*result);
  }
  try {
    recipe(job, views, result->view());
  } catch (const OutputLost&) {
    placement.clear_outputs();
    recipe(job, views, result->view());
  }
  if (placement.on_device(*result)) {
    keep_on_device(state, result, origin_of(state, inputs, views, std::move(recipe)));
  } else {
    keep_on_host(state, *result);
  }
  placement.clear_outputs();
  const Resident made = ResidentState::make(state.runtime, std::move(result), job.finish());
  ResidentState::of(made).queued = state.queued;
  return made;
}

std::vector<Resident> produce_several(Job& job, std::span<const Input> inputs,
                                      std::span<const Layout> layouts, const Recipes& make,
                                      Recipes remake, Report& report) {
  JobState& state = JobState::of(job);
  const std::vector<ArrayView> views = begin_producing(job, state, inputs);
  std::vector<std::shared_ptr<Value>> results;
  std::vector<MutableView> outputs;
  std::int64_t bytes = 0;
  for (const Layout& layout : layouts) {
    outputs.push_back(results.emplace_back(std::make_shared<Value>(layout))->view());
    bytes += layout.size() > 1 ? results.back()->bytes() : 0;
  }
  if (bytes > 0 && worth_leaving(bytes, inputs, state)) {
    for (const auto& result : results) state.placement.add_output(*result);
  }
  make(job, views, outputs);

  std::optional<Origin> origin;
  const auto siblings = std::make_shared<Siblings>(layouts, std::move(remake));
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!state.placement.on_device(*results[i])) {
      keep_on_host(state, *results[i]);
      continue;
    }
    if (!origin) origin = origin_of(state, inputs, views, {});
    origin->checkable = false;
    origin->recipe = std::bind_front(&Siblings::rebuild, siblings, i);
    keep_on_device(state, results[i], *origin);
  }
  state.placement.clear_outputs();
  report = job.finish();
  std::vector<Resident> made;
  made.reserve(results.size());
  for (const auto& result : results)
    made.push_back(ResidentState::make(state.runtime, result, report));
  return made;
}

}  // namespace locum::detail
