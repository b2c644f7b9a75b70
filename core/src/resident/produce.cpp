// Makes a kernel's result, and keeps enough to make it again.
#include "resident/produce.hpp"

#include <algorithm>

#include "arrays/packing.hpp"
#include "resident/job_state.hpp"
#include "resident/value.hpp"

namespace locum::detail {
namespace {

/// Null for an input that a recipe must copy, since it is not this runtime's to keep.
std::shared_ptr<Value> shared_value(const Input& input, const JobState& job) {
  if (input.resident() == nullptr) return nullptr;
  ResidentState& state = ResidentState::of(*input.resident());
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
bool worth_leaving(const Value& result, std::span<const Input> inputs, const JobState& job) {
  constexpr std::int64_t negligible_bytes = 1 << 16;
  std::int64_t copied = 0;
  for (const Input& input : inputs) copied += shared_value(input, job) ? 0 : packed_bytes(input);
  return copied <= std::max(result.bytes(), negligible_bytes);
}

Origin origin_of(JobState& job, std::span<const Input> inputs, std::span<const ArrayView> views,
                 Recipe recipe) {
  const Report& call = job.report.so_far();
  Origin origin{call.kernel, call.dtype, call.shapes, {}, std::move(recipe), call.variant};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto value = shared_value(inputs[i], job);
    origin.inputs.push_back(value ? value : snapshot(views[i], job.team));
  }
  return origin;
}

}  // namespace

Resident produce(Job& job, JobState& state, std::span<const Input> inputs, const Layout& layout,
                 Recipe recipe) {
  state.or_fail([&] { state.engine.history.trim(state); });
  std::vector<ArrayView> views;
  views.reserve(inputs.size());
  for (const Input& input : inputs) views.push_back(job.use(input));
  auto result = std::make_shared<Value>(layout);
  Placement& placement = state.placement;
  placement.set_fresh(result->view());
  if (layout.size() > 1 && placement.home() != nullptr && worth_leaving(*result, inputs, state)) {
    placement.set_output(result.get());
  }
  try {
    recipe(job, views, result->view());
  } catch (const OutputLost&) {
    placement.set_output(nullptr);
    recipe(job, views, result->view());
  }
  if (placement.output_on_device()) {
    result->set_origin(origin_of(state, inputs, views, std::move(recipe)));
    state.or_fail([&] { state.engine.history.add(result, state); });
  } else {
    result->set_on_host();
    // So that the calls that follow return to the device, once it can serve them.
    if (Device* home = placement.home(); home != nullptr) {
      result->drop_copy();
      if (layout.size() > 1) result->set_home(home);
    }
  }
  placement.set_output(nullptr);
  return ResidentState::make(state.runtime, std::move(result), job.finish());
}

}  // namespace locum::detail
