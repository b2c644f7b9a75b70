// The one loop: for each device, for each variant, for each task.
#include "dispatch/dispatch.hpp"

#include "dispatch/together.hpp"
#include "sessions/wire.hpp"

namespace locum::detail {
namespace {

/// Seats a lane's device for as long as this lives.
class Sitting {
 public:
  Sitting(StageRun& run, Lane& lane, const Target& target, bool shared)
      : seat(run.book, shared ? known_speed(run.book.total(), target) : 0, writes_in_place(target)),
        lane_(lane) {
    lane.begin(target, seat);
  }
  Sitting(const Sitting&) = delete;
  Sitting& operator=(const Sitting&) = delete;
  ~Sitting() { lane_.end(); }

  TicketBook::Seat seat;

 private:
  static double known_speed(const Work& work, const Target& target) {
    if (!target.variant.speed.measured()) return 0;
    const bool moves = !target.connection.session->shares_memory();
    return work.operations / (target.variant.speed.seconds_for(work.operations) + 1e-9 +
                              (moves ? transfer_seconds(work.bytes) : 0));
  }

  Lane& lane_;
};

}  // namespace

Dispatch::Dispatch(Call& call, Placer& placer, Stage& stage, const StageOptions& options)
    : run_(call, placer, stage, options) {
  if (run_.users != nullptr) users_faults_.emplace(call, *run_.users);
}

bool Dispatch::run() {
  while (!run_.book.done()) {
    run_.call.monitor.throw_if_cancelled();
    devices_ = run_.next_devices();
    if (devices_.empty()) return false;
    run_.book.expect(devices_.size());
    together(devices_.size(), run_.call.monitor, [this](std::size_t i) { work_on(*devices_[i]); });
  }
  if (users_faults_ && !devices_.empty()) users_faults_->succeeded();
  run_.report_end();
  return true;
}

void Dispatch::work_on(Device& device) try {
  if (try_device(device) == Next::device) run_.drop(device);
} catch (...) {
  run_.book.close();
  throw;
}

Dispatch::Next Dispatch::try_device(Device& device) {
  run_.begin(device);
  Lane lane(run_, run_.call.engine.settings.cores);
  try {
    device.health().throw_if_resting();
    if (users_faults_) users_faults_->throw_if_barred(device);
    const auto record = device.record(run_.program, lane);
    record->known_failure.throw_if_failed();
    Connection connection;
    for (VariantRecord& variant : record->variants) {
      // A device whose every variant has failed is not worth a new worker.
      if (!connection.session && record->best() != nullptr) connection = device.connect(lane);
      const Target target{device, connection, run_.program, variant, run_.users};
      const Next next = try_variant(lane, target, *record);
      if (next != Next::variant || run_.book.done()) return next;
    }
  } catch (const Failure& failure) {
    if (failure.ends_call()) throw;
    run_.failed(device, {}, failure);
  } catch (const SessionEnded&) {
    return Next::ask_route;  // The device rests now, or else will be started again.
  }
  return Next::device;
}

Dispatch::Next Dispatch::try_variant(Lane& lane, const Target& target, ProgramRecord& record) {
  const auto start = users_faults_ ? Clock::now() : Clock::time_point();
  lane.ran_as({});
  try {
    target.variant.known_failure.throw_if_failed();
    if (!target.connection.session) throw SessionEnded{};
    lane.runner().ensure_proved(target);
    run_tasks(lane, target);
  } catch (const Failure& failure) {
    return after_failure(lane, target, record, failure, seconds_since(start));
  }
  return Next::ask_route;
}

// The first task goes alone, because it may build the program and send what all tasks read.
void Dispatch::run_tasks(Lane& lane, const Target& target) {
  const bool shared = devices_.size() > 1;
  Sitting sitting(run_, lane, target, shared);
  try {
    // It takes no ticket while it is still busy with one that an earlier call took from it.
    if (shared) target.connection.session->catch_up(target.connection.index, lane);
  } catch (const Failure& failure) {
    if (failure.outcome != Outcome::cancelled || !lane.relieved()) throw;
  }
  do {
    if (!lane.run_task() || run_.book.done() || route_has_changed()) return;
  } while (!lane.could_overlap());

  together(wire::channel_count, run_.call.monitor, [&](std::size_t index) {
    Lane one(run_, std::max(1, run_.call.engine.settings.cores / 2));
    one.follow(lane);
    try {
      while (one.run_task() && !(index == 0 && route_has_changed())) {
      }
    } catch (...) {
      run_.book.leave(sitting.seat);
      throw;
    }
    run_.book.leave(sitting.seat);
  });
}

// Under `auto` the choice follows the speeds as they are measured. Devices that share stay.
bool Dispatch::route_has_changed() {
  return devices_.size() == 1 && !run_.book.done() && run_.next_devices() != devices_;
}

Dispatch::Next Dispatch::after_failure(Lane& lane, const Target& target, ProgramRecord& record,
                                       Failure failure, double seconds) {
  const bool in_doubt = users_faults_ && UsersFaults::in_doubt(target.device, failure);
  if (users_faults_ && failure.overran) {
    failure.message = "the kernel wrote past the end of an array, or the array came back garbled";
    failure.this_task_only = true;
  }
  const std::string ran_as = failure.ran_as.empty() ? lane.variant_named() : failure.ran_as;
  lane.runner().blame(target, record, failure);
  run_.failed(target.device, ran_as.empty() ? target.variant.listed.name : ran_as, failure);
  if (failure.ends_call()) throw Failure(failure);
  if (target.variant.tuned()) {
    return failure.loses_device() && !failure.remembered ? Next::ask_route : Next::variant;
  }
  if (in_doubt) {
    const bool began = !ran_as.empty();
    const bool again = users_faults_->deserves_another_try(target.device, failure, began, seconds);
    return again ? Next::ask_route : Next::device;
  }
  return failure.blames_variant() && !record.known_failure.failed() ? Next::variant : Next::device;
}

}  // namespace locum::detail
