// Shares the budget among the devices' programs, and gives each device its workers.
#include "locum/tune.hpp"

#include <future>

#include "contest.hpp"
#include "internal/host_work.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/float_mode.hpp"

namespace locum {
namespace tuning {
namespace {

using detail::Tunable;

Clock::duration duration_of(double seconds) {
  return std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

const Workload& workload_for(const Tunable& tunable) {
  return *std::ranges::find_if(workloads(), [&](const Workload& one) {
    return one.program.kernel == tunable.program.kernel && one.program.key == tunable.program.key;
  });
}

/// One device's runtimes for trials. Building is most of the cost of a trial and takes one core, so
/// there are as many challengers as cores, as far as the device has memory for them.
class Seats {
 public:
  Seats(Runtime& runtime, const DeviceInfo& device, double timeout) : device_(device.id) {
    std::int64_t challengers = std::min(detail::host_threads(runtime), 8);
    if (device.memory_bytes > 0) {
      challengers = std::clamp<std::int64_t>(device.memory_bytes >> 31, 1, challengers);
    }
    while (std::ssize(runtimes_) <= challengers) {
      runtimes_.push_back(detail::runtime_for_trials(runtime, device.id, timeout));
    }
  }
  Seats(const Seats&) = delete;
  Seats& operator=(const Seats&) = delete;

  /// A GPU's driver is slow to let a worker go, so they all end at once.
  ~Seats() {
    std::vector<std::future<void>> ending;
    try {
      for (Runtime& one : runtimes_) {
        const auto end = [&one] { const Runtime last = std::move(one); };
        ending.push_back(std::async(std::launch::async, end));
      }
    } catch (const std::exception&) {  // The others end in turn.
    }
  }

  const std::string& device() const { return device_; }
  std::span<Runtime> runtimes() { return runtimes_; }

 private:
  std::string device_;
  std::vector<Runtime> runtimes_;
};

class Tuner {
 public:
  Tuner(Runtime& runtime, const TuneOptions& options, const std::stop_token& stop)
      : runtime_(runtime),
        options_(options),
        // The rest is for a build that is under way to be stopped, and for the workers to end.
        end_(Clock::now() + duration_of(options.seconds - std::min(1.0, options.seconds / 2))),
        stop_(stop) {}

  Tuning run() {
    const os::DefaultFloatMode mode;
    const detail::Tunables tunables = survey();
    Tuning tuning{tunables.devices};
    double weight_left = 0;
    for (const Tunable& one : tunables.found) weight_left += workload_for(one).weight;
    for (const Tunable& one : tunables.found) {
      const double weight = workload_for(one).weight;
      const std::string winner = tuning.results.empty() ? "" : won_by(tuning.results.back());
      tuning.results.push_back(tune_one(one, weight / weight_left, winner));
      weight_left -= weight;
    }
    seats_.reset();
    return tuning;
  }

 private:
  static std::string won_by(const Tuning::Result& result) {
    return result.after == result.before ? "" : result.after;
  }

  detail::Tunables survey() {
    std::vector<Program> programs;
    for (const Workload& workload : workloads()) programs.push_back(workload.program);
    const auto deadline = end_ + duration_of(std::min(0.5, options_.seconds / 2));
    try {
      return detail::find_tunables(runtime_, programs, {deadline, stop_});
    } catch (const Error& error) {
      if (error.outcome() != Outcome::cancelled || stop_.stop_requested()) throw;
      throw Error(Outcome::timed_out, "the time ran out before the devices had started");
    }
  }

  /// `share` is of the time that is left.
  Tuning::Result tune_one(const Tunable& tunable, double share, const std::string& suggestion) {
    const std::string shape = detail::shape_in_use(runtime_, tunable);
    Tuning::Result result{tunable.device.id, tunable.program.kernel, tunable.program.key, shape,
                          shape};
    const auto now = Clock::now();
    if (now >= end_ || stop_.stop_requested()) return result;
    try {
      if (!seats_ || seats_->device() != tunable.device.id) {
        // A hang must not take all the time, and a slow build must not be taken for one.
        seats_.emplace(runtime_, tunable.device, std::max(10.0, options_.seconds / 6));
      }
      const auto turn = std::chrono::ceil<Clock::duration>((end_ - now) * share);
      const ContestRules rules{
          tunable, workload_for(tunable), options_.from_scratch, suggestion, now + turn, end_,
          stop_};
      hold_contest(runtime_, seats_->runtimes(), rules, result);
    } catch (const Error& error) {
      if (error.outcome() != Outcome::cancelled) result.problem = error.what();
    }
    return result;
  }

  Runtime& runtime_;
  const TuneOptions& options_;
  Clock::time_point end_;
  std::stop_token stop_;
  std::optional<Seats> seats_;
};

/// Passes the caller's deadline and stop request on, and reports the share of the time that is up.
void watch(const std::future<Tuning>& search, const TuneOptions& options) {
  const Control& control = options.control;
  const auto start = Clock::now();
  const auto throw_if_cancelled = [&] {
    if (control.stop.stop_requested()) throw Error(Outcome::cancelled, "the call was cancelled");
    if (control.deadline && Clock::now() >= *control.deadline) {
      throw Error(Outcome::cancelled, "the deadline passed");
    }
  };
  do {
    throw_if_cancelled();
    const std::chrono::duration<double> spent = Clock::now() - start;
    if (control.progress) control.progress(std::min(spent.count() / options.seconds, 0.99));
  } while (search.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
}

}  // namespace
}  // namespace tuning

Tuning tune(Runtime& runtime, const TuneOptions& options) {
  constexpr double day = 86400;
  if (!(options.seconds > 0 && options.seconds <= day)) {
    throw Error(Outcome::bad_argument, detail::concat("the time for tuning is ", options.seconds,
                                                      " s, and must be above 0 and at most ", day));
  }
  std::stop_source stop;
  tuning::Tuner tuner(runtime, options, stop.get_token());
  auto search = std::async(std::launch::async | std::launch::deferred, &tuning::Tuner::run, &tuner);
  try {
    tuning::watch(search, options);
  } catch (...) {
    stop.request_stop();
    throw;
  }
  Tuning found = search.get();
  if (options.control.progress) options.control.progress(1);
  return found;
}

}  // namespace locum
