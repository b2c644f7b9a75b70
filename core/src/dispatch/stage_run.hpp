// What the threads that work on one stage share.
#pragma once

#include "dispatch/call.hpp"
#include "dispatch/one_at_a_time.hpp"
#include "dispatch/placer.hpp"
#include "dispatch/route.hpp"
#include "dispatch/ticket_book.hpp"

namespace locum::detail {

/// Its functions take turns at the route and the report, so any thread may call them.
class StageRun {
  OneAtATime adapter_;
  TicketStage* own_tickets_;

 public:
  StageRun(Call& of_call, Placer& of_residents, Stage& given, const StageOptions& asked);

  /// The devices that should work on the rest. There are several only if `allows_several`.
  Route::Devices next_devices();
  /// Keeps the device from the rest of the stage, for its last failure.
  void drop(Device& device);

  /// The device's attempt is timed from here, and then from each of the next two.
  void begin(Device& device);
  void failed(Device& device, const std::string& variant, const Failure& failure);
  void succeeded(const Target& target, const std::string& variant, const Task& task,
                 const Runner::Cost& cost);
  void note_written_output();
  /// Names the device that finished the stage or, if devices shared it, the one that did most.
  void report_end();

  /// The share of the stage that is finished, as the caller's progress counts it.
  double fraction_done() const;
  double fraction_of(const Task& task) const;

  Call& call;
  Placer& placer;
  const StageOptions& options;
  TicketStage& stage;
  const Program& program;
  const UsersStage* const users;  ///< The stage, if its code is the user's.
  /// Whether several tickets may be out. A resident array is on one device, which needs no help.
  const bool allows_several;
  TicketBook book;

 private:
  struct Tally {
    Device* device;
    Clock::time_point since;
    Outcome last_failure = Outcome::ok;
    double operations = -1;  ///< Until it has finished a task.
    std::string variant{};
  };

  Tally& tally_of(Device& device);
  double lap(Device& device);
  std::string_view caveat(const Target& target, const Runner::Cost& cost) const;

  std::mutex mutex_;
  Route route_;
  Clock::time_point start_ = Clock::now();
  boost::container::small_vector<Tally, 2> tallies_;
  Device* last_ = nullptr;
  bool shared_ = false;
};

double bytes_of(const Task& task);

}  // namespace locum::detail
