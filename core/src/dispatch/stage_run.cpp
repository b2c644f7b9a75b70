// Keeps each device's account, and writes it into the report.
#include "dispatch/stage_run.hpp"

#include <utility>

namespace locum::detail {

double bytes_of(const Task& task) {
  double bytes = 0;
  for (const Operand& operand : task.operands) {
    bytes += static_cast<double>(operand.view.size() * size_of(operand.view.dtype()));
  }
  return bytes;
}

StageRun::StageRun(Call& of_call, Placer& of_residents, Stage& given, const StageOptions& asked)
    : adapter_(given),
      own_tickets_(dynamic_cast<TicketStage*>(&given)),
      call(of_call),
      placer(of_residents),
      options(asked),
      stage(own_tickets_ != nullptr ? *own_tickets_ : adapter_),
      program(given.program()),
      users(own_tickets_ != nullptr ? nullptr : dynamic_cast<const UsersStage*>(&given)),
      allows_several(own_tickets_ != nullptr && !program.helper && !placer.has_residents()),
      book(stage),
      route_(call.engine, program, call.monitor, call.report, placer.home()) {}

Route::Devices StageRun::next_devices() {
  const Work work = book.remaining();
  const std::lock_guard lock(mutex_);
  Route::Devices devices;
  if (Device* first = route_.next(work)) devices.push_back(first);
  if (allows_several && !devices.empty()) route_.add_partners(devices, work);
  shared_ |= devices.size() > 1;
  return devices;
}

void StageRun::drop(Device& device) {
  const std::lock_guard lock(mutex_);
  route_.drop(device, tally_of(device).last_failure);
}

StageRun::Tally& StageRun::tally_of(Device& device) {
  const auto found = std::ranges::find(tallies_, &device, &Tally::device);
  return found != tallies_.end() ? *found : tallies_.emplace_back(Tally{&device, start_});
}

double StageRun::lap(Device& device) {
  const auto now = Clock::now();
  return std::chrono::duration<double>(now - std::exchange(tally_of(device).since, now)).count();
}

void StageRun::begin(Device& device) {
  const std::lock_guard lock(mutex_);
  lap(device);
}

void StageRun::failed(Device& device, const std::string& variant, const Failure& failure) {
  const std::lock_guard lock(mutex_);
  tally_of(device).last_failure = failure.outcome;
  call.report.failed(device, variant, failure, lap(device));
}

void StageRun::succeeded(const Target& target, const std::string& variant, const Task& task,
                         const Runner::Cost& cost) {
  const std::lock_guard lock(mutex_);
  call.output_committed |= options.writes_callers_memory;
  placer.committed();
  Tally& tally = tally_of(target.device);
  tally.operations = std::max(tally.operations, 0.0) + task.operations;
  tally.variant = variant;
  last_ = &target.device;
  if (cost.queued) call.queued = cost.queued;
  if (program.helper) return;
  route_.spent(target.device, bytes_of(task), cost.seconds);
  call.report.succeeded(target.device, variant, lap(target.device), caveat(target, cost),
                        fraction_of(task));
}

std::string_view StageRun::caveat(const Target& target, const Runner::Cost& cost) const {
  if (cost.queued) return still_queued;
  if (!target.variant.lacks_cases) return {};
  return users != nullptr ? users->why_unchecked() : not_proved;
}

void StageRun::note_written_output() {
  const std::lock_guard lock(mutex_);
  call.output_committed |= options.writes_callers_memory;
}

void StageRun::report_end() {
  if (last_ == nullptr) return;
  const Tally& named =
      shared_ ? *std::ranges::max_element(tallies_, {}, &Tally::operations) : tally_of(*last_);
  call.report.finished_stage(options.name, program.helper, *named.device, named.variant,
                             seconds_since(start_));
}

double StageRun::fraction_done() const {
  const double total = book.total().operations;
  if (program.helper || !(total > 0)) return 0;
  return call.part_start + call.part_size * (1 - book.remaining().operations / total);
}

double StageRun::fraction_of(const Task& task) const {
  const double total = book.total().operations;
  return program.helper || !(total > 0) ? 0 : call.part_size * task.operations / total;
}

}  // namespace locum::detail
