// The one loop: for each device, for each variant, for each task.
#include "dispatch/dispatch.hpp"

#include <limits>
#include <utility>

namespace locum::detail {
namespace {

double bytes_of(const Task& task) {
  double bytes = 0;
  for (const Operand& operand : task.operands) {
    bytes += static_cast<double>(operand.view.size() * size_of(operand.view.dtype()));
  }
  return bytes;
}

}  // namespace

Dispatch::Dispatch(Call& call, Placer& placer, Stage& stage, const StageOptions& options)
    : call_(call),
      placer_(placer),
      stage_(stage),
      users_(dynamic_cast<const UsersStage*>(&stage)),
      options_(options),
      route_(call.engine, stage.program(), call.monitor, call.report, placer.home()),
      total_operations_(stage.remaining().operations) {
  if (users_ != nullptr) users_faults_.emplace(call, *users_);
}

bool Dispatch::run() {
  while (!stage_.done()) {
    call_.monitor.throw_if_cancelled();
    Device* device = route_.next(stage_.remaining());
    if (device == nullptr) return false;
    if (try_device(*device) == Next::device) route_.drop(*device, last_failure_);
  }
  return true;
}

Dispatch::Next Dispatch::try_device(Device& device) {
  attempt_start_ = Clock::now();
  try {
    device.health().throw_if_resting();
    if (users_faults_) users_faults_->throw_if_barred(device);
    const auto record = device.record(stage_.program(), call_.monitor);
    record->known_failure.throw_if_failed();
    Connection connection;
    for (VariantRecord& variant : record->variants) {
      // A device whose every variant has failed is not worth a new worker.
      if (!connection.session && record->best() != nullptr)
        connection = device.connect(call_.monitor);
      const Next next =
          try_variant({device, connection, stage_.program(), variant, users_}, *record);
      if (next != Next::variant) return next;
    }
  } catch (const Failure& failure) {
    if (failure.ends_call()) throw;
    report(device, {}, failure);
  } catch (const SessionEnded&) {
    return Next::ask_route;  // The device rests now, or else will be started again.
  }
  return Next::device;
}

Dispatch::Next Dispatch::try_variant(const Target& target, ProgramRecord& record) {
  call_.monitor.ran_as({});
  try {
    target.variant.known_failure.throw_if_failed();
    if (!target.connection.session) throw SessionEnded{};
    call_.runner.ensure_proved(target);
    whole_bytes_ = task_bytes_limit(target.device, *target.connection.session);
    limit_ = {std::numeric_limits<double>::infinity(), whole_bytes_};
    shrinks_ = 0;
    first_task_ = true;
    do {
      run_task(target);
    } while (!stage_.done() && route_.next(stage_.remaining()) == &target.device);
  } catch (const Failure& failure) {
    return after_failure(target, record, failure);
  }
  if (stage_.done()) {
    call_.report.finished_stage(options_.name, stage_.program().helper, target.device,
                                variant_run(target), seconds_since(stage_start_));
  }
  return Next::ask_route;
}

Dispatch::Next Dispatch::after_failure(const Target& target, ProgramRecord& record,
                                       Failure failure) {
  const bool in_doubt = users_faults_ && UsersFaults::in_doubt(target.device, failure);
  if (users_faults_ && failure.overran) {
    failure.message = "the kernel wrote past the end of an array, or the array came back garbled";
    failure.this_task_only = true;
  }
  const bool began = call_.monitor.told_of_variant();
  const double seconds = seconds_since(attempt_start_);
  call_.runner.blame(target, record, failure);
  report(target.device, variant_run(target), failure);
  if (failure.ends_call()) throw Failure(failure);
  if (in_doubt) {
    const bool again = users_faults_->deserves_another_try(target.device, failure, began, seconds);
    return again ? Next::ask_route : Next::device;
  }
  return failure.blames_variant() && !record.known_failure.failed() ? Next::variant : Next::device;
}

std::string_view Dispatch::caveat(const Target& target) const {
  if (!target.variant.lacks_cases) return {};
  return users_ != nullptr ? users_->why_unchecked() : not_proved;
}

void Dispatch::run_task(const Target& target) {
  SpeedModel& speed = target.variant.speed;
  const double done = 1 - stage_.remaining().operations / total_operations_;
  task_.params.clear();
  task_.operands.clear();
  stage_.cut({std::min(limit_.operations, speed.task_operations(std::exchange(first_task_, false))),
              limit_.bytes},
             task_);
  if (!stage_.program().helper && total_operations_ > 0) {
    call_.monitor.begin_part(done, task_.operations / total_operations_);
  }
  call_.monitor.ran_as({});
  Runner::Cost cost;
  try {
    cost = call_.runner.run(target, stage_, task_, placer_.place(target, task_, whole_bytes_));
  } catch (const Failure& failure) {
    call_.output_committed |= options_.writes_callers_memory && call_.runner.wrote();
    if (failure.outcome != Outcome::out_of_memory || !shrink_tasks()) throw;
    return report(target.device, variant_run(target), failure);
  }
  call_.output_committed |= options_.writes_callers_memory;
  placer_.committed();
  stage_.advance();
  if (users_faults_) users_faults_->succeeded();
  target.device.health().record_success();
  const bool moved = !target.connection.session->shares_memory();
  speed.record(task_.operations, cost.seconds, moved ? transfer_seconds(cost.bytes_moved) : 0);
  if (stage_.program().helper) return;

  route_.spent(target.device, bytes_of(task_), cost.seconds);
  const auto now = Clock::now();
  call_.report.succeeded(target.device, variant_run(target),
                         std::chrono::duration<double>(now - attempt_start_).count(),
                         caveat(target));
  attempt_start_ = now;
  if (!stage_.done()) call_.monitor.progress(1);
}

const std::string& Dispatch::variant_run(const Target& target) const {
  return call_.monitor.variant_run(target.variant.listed.name);
}

// After running out of memory. Returns false if smaller tasks are not to be had.
bool Dispatch::shrink_tasks() {
  constexpr int most_shrinks = 8;
  const double bytes = bytes_of(task_);
  const bool was_smallest = task_.operations > limit_.operations && bytes > limit_.bytes;
  limit_ = {task_.operations / 2, bytes / 2};
  whole_bytes_ = 0;
  return !was_smallest && ++shrinks_ <= most_shrinks;
}

void Dispatch::report(const Device& device, const std::string& variant, const Failure& failure) {
  last_failure_ = failure.outcome;
  call_.report.failed(device, variant, failure, seconds_since(attempt_start_));
  attempt_start_ = Clock::now();
}

}  // namespace locum::detail
