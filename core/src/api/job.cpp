// `Job`: a kernel's way into dispatch and the resident arrays.
#include "dispatch/dispatch.hpp"
#include "internal/forecast.hpp"
#include "internal/host_work.hpp"
#include "resident/job_state.hpp"
#include "resident/late_spot_check.hpp"
#include "resident/produce.hpp"

namespace locum {
Stage::~Stage() = default;

Job::Job(Runtime& runtime, const Control& control, std::string_view kernel, DType dtype,
         std::vector<Dims> shapes)
    : state_(
          std::make_unique<detail::JobState>(runtime, control, kernel, dtype, std::move(shapes))) {}

Job::~Job() = default;

void Job::reject(const std::string& message) { state_->fail(Outcome::bad_argument, message); }

void Job::run(Stage& stage, const StageOptions& options) {
  if (state_->late_check != nullptr) return state_->late_check->run(stage);
  const auto dispatch = [&] {
    return detail::Dispatch(*state_, state_->placement, stage, options).run();
  };
  if (!state_->or_fail(dispatch, options)) state_->fail_for_want_of_a_device(stage, options);
}

ArrayView Job::use(const Input& input) {
  if (input.resident() != nullptr)
    return state_->or_fail([&] { return state_->placement.add(*input.resident()); });
  const ArrayView view = input.view();
  if (view.data() == nullptr && view.size() > 0) reject("an operand is a null pointer");
  return view;
}

void Job::to_host(const ArrayView& view) {
  if (state_->late_check != nullptr) return state_->late_check->to_host(view);
  state_->or_fail([&] { state_->placement.to_host(view); });
}

void detail::throw_if_cancelled(Job& job) {
  JobState& state = JobState::of(job);
  state.or_fail([&] { state.monitor.throw_if_cancelled(); });
}

detail::Forecast detail::forecast(Job& job, const Program& program, const Work& work) {
  JobState& state = JobState::of(job);
  return state.or_fail([&] {
    return Route(state.engine, program, state.monitor, state.report, state.placement.home())
        .forecast(work);
  });
}

bool detail::is_strict(Job& job) { return JobState::of(job).engine.settings.strict; }

detail::JobPart::JobPart(Job& job, double start, double size)
    : job_(job),
      outer_start_(JobState::of(job).part_start),
      outer_size_(JobState::of(job).part_size) {
  JobState::of(job).part_start += outer_size_ * start;
  JobState::of(job).part_size *= size;
}

detail::JobPart::~JobPart() {
  JobState::of(job_).part_start = outer_start_;
  JobState::of(job_).part_size = outer_size_;
}

detail::ThreadTeam& Job::thread_team() { return state_->team; }

int detail::host_threads(Runtime& runtime) {
  const Settings& settings = Engine::of(runtime).settings;
  return settings.threads > 0 ? std::min(settings.threads, settings.cores) : settings.cores;
}

detail::Crew& Job::crew() { return thread_team(); }

Resident Job::produce(std::span<const Input> inputs, DType dtype, const Dims& shape,
                      Recipe recipe) {
  return detail::produce(*this, *state_, inputs, Layout(dtype, shape), std::move(recipe));
}

Report Job::finish() {
  state_->monitor.reach(1);
  state_->monitor.rethrow_from_callback();
  return state_->report.take();
}

}  // namespace locum
