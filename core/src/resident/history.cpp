// Finds the results whose histories have grown too long, and reads them.
#include "resident/history.hpp"

#include <algorithm>
#include <unordered_set>

#include "locum/error.hpp"
#include "resident/job_state.hpp"
#include "resident/value.hpp"

namespace locum::detail {
namespace {

constexpr std::size_t most_steps = 1024;
// A small result costs less to read than a long history does to measure.
constexpr std::int64_t small_bytes = 64 << 10;
constexpr std::size_t most_steps_if_small = 128;
constexpr std::int64_t tolerated_bytes = 64 << 20;

/// Whether a rebuild would take too many calls, or much host memory is held for its sake alone.
bool is_too_long(const HistorySize& size, const Value& result, std::int64_t orphaned) {
  return size.calls > (result.bytes() < small_bytes ? most_steps_if_small : most_steps) ||
         size.bytes + orphaned - size.orphaned > std::max(tolerated_bytes, 4 * result.bytes());
}

/// From its inputs' own figures, which count twice what they share.
HistorySize estimate_history(const Value& result, std::int64_t orphaned) {
  HistorySize size{1, 0, orphaned};
  const auto origin = result.origin();
  for (const auto& input : origin->inputs) {
    const HistorySize theirs =
        input->origin() ? input->history_size
                        : HistorySize{0, input->abandoned() ? input->bytes() : 0, orphaned};
    size = {size.calls + theirs.calls, size.bytes + theirs.bytes,
            std::min(size.orphaned, theirs.orphaned)};
  }
  return size;
}

HistorySize measure_history(const Value& result, std::int64_t orphaned) {
  std::unordered_set<const Value*> seen;
  std::vector<std::shared_ptr<const Origin>> calls{result.origin()};
  if (!calls.front()) return {0, 0, orphaned};
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < calls.size() && calls.size() <= most_steps; ++i) {
    for (const auto& input : calls[i]->inputs) {
      if (!seen.insert(input.get()).second) continue;
      if (auto origin = input->origin()) {
        calls.push_back(std::move(origin));
      } else if (input->abandoned()) {
        bytes += input->bytes();
      }
    }
  }
  return {calls.size(), bytes, orphaned};
}

std::shared_ptr<Value> if_still_wanted(const std::weak_ptr<Value>& result) {
  auto value = result.lock();
  return value && !value->on_host() && !value->abandoned() ? value : nullptr;
}

/// In a job of its own, because the caller's did not ask for this and must not fail of it.
void fetch_aside(Value& result, JobState& caller) {
  const Control control = caller.monitor.inner_control();
  JobState job(caller.runtime, control, "read", result.view().dtype(), {});
  try {
    job.or_fail([&] { result.bring_to_host(job); });
  } catch (const Error&) {
    caller.monitor.throw_if_cancelled();
  }
}

}  // namespace

void History::add(const std::shared_ptr<Value>& result, JobState& job) {
  const std::int64_t orphaned = orphaned_bytes_;
  HistorySize& size = result->history_size = estimate_history(*result, orphaned);
  if (is_too_long(size, *result, orphaned)) size = measure_history(*result, orphaned);
  if (is_too_long(size, *result, orphaned)) return result->bring_to_host(job);
  const std::lock_guard lock(mutex_);
  if (unread_.size() == unread_.capacity()) {
    std::erase_if(unread_, std::not_fn(if_still_wanted));
    unread_.reserve(2 * unread_.size() + 1);
  }
  unread_.push_back(result);
}

void History::trim(JobState& job) {
  const std::int64_t orphaned = orphaned_bytes_;
  if (orphaned - trimmed_at_ <= tolerated_bytes) return;
  trimmed_at_ = orphaned;
  std::unique_lock lock(mutex_);
  const std::vector unread = unread_;
  lock.unlock();
  for (const auto& one : unread) {
    const auto result = if_still_wanted(one);
    if (result && is_too_long(measure_history(*result, orphaned), *result, orphaned))
      fetch_aside(*result, job);
  }
}

}  // namespace locum::detail
