#include "dispatch.hpp"

#include <limits>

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

Dispatch::Dispatch(JobState& job, Stage& stage, const StageOptions& options)
    : job_(job),
      stage_(stage),
      options_(options),
      route_(job.engine, stage.program(), job.watch, job.trail, job.placement.home()),
      total_operations_(stage.remaining().operations) {}

bool Dispatch::run() {
  while (!stage_.done()) {
    job_.watch.throw_if_cancelled();
    Device* device = route_.next(stage_.remaining());
    if (device == nullptr) return false;
    if (try_device(*device) == Next::device) route_.drop(*device);
  }
  return true;
}

Dispatch::Next Dispatch::try_device(Device& device) {
  attempt_start_ = Clock::now();
  try {
    device.health().throw_if_resting();
    const auto record = device.record(stage_.program(), job_.watch);
    record->verdict.throw_if_failed();
    Connection connection;
    for (VariantRecord& variant : record->variants) {
      // A device whose every variant has failed is not worth a new worker.
      if (!connection.session && record->best() != nullptr) connection = device.connect(job_.watch);
      const Next next = try_variant({device, connection, stage_.program(), variant}, *record);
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
  const std::string& name = target.variant.listed.name;
  try {
    target.variant.verdict.throw_if_failed();
    if (!target.connection.session) throw SessionEnded{};
    job_.runner.ensure_proved(target);
    whole_bytes_ = task_bytes_limit(target.device, *target.connection.session);
    limit_ = {std::numeric_limits<double>::infinity(), whole_bytes_};
    shrinks_ = 0;
    do {
      run_task(target);
    } while (!stage_.done() && route_.next(stage_.remaining()) == &target.device);
  } catch (const Failure& failure) {
    job_.runner.blame(target, record, failure);
    report(target.device, name, failure);
    if (failure.ends_call()) throw;
    return failure.blames_variant() ? Next::variant : Next::device;
  }
  if (stage_.done()) {
    job_.trail.finished_stage(options_.name, stage_.program().helper, target.device, name,
                              seconds_since(stage_start_));
  }
  return Next::ask_route;
}

void Dispatch::run_task(const Target& target) {
  Pace& pace = target.variant.pace;
  const double done = 1 - stage_.remaining().operations / total_operations_;
  task_.params.clear();
  task_.operands.clear();
  stage_.cut({std::min(limit_.operations, pace.task_operations()), limit_.bytes}, task_);
  if (!stage_.program().helper && total_operations_ > 0) {
    job_.watch.begin_part(done, task_.operations / total_operations_);
  }
  Runner::Cost cost;
  try {
    cost =
        job_.runner.run(target, stage_, task_, job_.placement.place(target, task_, whole_bytes_));
  } catch (const Failure& failure) {
    job_.output_committed |= options_.writes_callers_memory && job_.runner.wrote();
    if (failure.outcome != Outcome::out_of_memory || !shrink_tasks()) throw;
    return report(target.device, target.variant.listed.name, failure);
  }
  job_.output_committed |= options_.writes_callers_memory;
  job_.placement.committed();
  stage_.advance();
  target.device.health().record_success();
  const bool moved = !target.connection.session->shares_memory();
  pace.record(task_.operations, cost.seconds, moved ? transfer_seconds(cost.bytes_moved) : 0);
  if (stage_.program().helper) return;

  route_.spent(target.device, bytes_of(task_), cost.seconds);
  const auto now = Clock::now();
  job_.trail.succeeded(target.device, target.variant.listed.name,
                       std::chrono::duration<double>(now - attempt_start_).count());
  attempt_start_ = now;
  if (!stage_.done()) job_.watch.progress(1);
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
  job_.trail.failed(device, variant, failure, seconds_since(attempt_start_));
  attempt_start_ = Clock::now();
}

}  // namespace locum::detail
