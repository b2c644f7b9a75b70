// Keeps count of a stage's numbered items, as tickets take them, finish them and hand them back.
#pragma once

#include <algorithm>
#include <vector>

#include "internal/tickets.hpp"

namespace locum::detail {

struct Run {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct RunTicket : Ticket {
  static Run of(const Ticket& ticket) { return static_cast<const RunTicket&>(ticket).run; }

  Run run;
};

/// With no items there is still one run, an empty one, so that a device is named.
class Runs {
 public:
  explicit Runs(std::int64_t items) : untouched_{0, items}, unfinished_(items) {}

  bool done() const { return finished_any_ && unfinished_ == 0; }
  std::int64_t unfinished() const { return unfinished_; }

  /// Whether there is a `next`.
  bool any_free() const { return !returned_.empty() || untouched_.count > 0 || !taken_any_; }
  /// The free run that comes first.
  Run next() const { return returned_.empty() ? untouched_ : returned_.back(); }
  /// Takes the beginning of `next`.
  Run take(std::int64_t count) {
    Run& from = returned_.empty() ? untouched_ : returned_.back();
    const Run taken{from.first, count};
    from = {from.first + count, from.count - count};
    if (from.count == 0 && !returned_.empty()) returned_.pop_back();
    taken_any_ = true;
    return taken;
  }

  void finish(const Run& run) {
    unfinished_ -= run.count;
    finished_any_ = true;
  }
  void hand_back(const Run& run) {
    returned_.insert(std::ranges::upper_bound(returned_, run.first, std::greater(), &Run::first),
                     run);
  }

 private:
  Run untouched_;
  std::vector<Run> returned_;  ///< The first is last.
  std::int64_t unfinished_;
  bool taken_any_ = false;
  bool finished_any_ = false;
};

/// How many of the run's items are within `limit`, if each is that much work. One, at least.
inline std::int64_t items_that_fit(const Run& run, const Work& each, const Work& limit) {
  const double fit = std::min(limit.operations / each.operations, limit.bytes / each.bytes);
  if (!(fit < static_cast<double>(run.count))) return run.count;
  return std::max<std::int64_t>(1, static_cast<std::int64_t>(fit));
}

}  // namespace locum::detail
