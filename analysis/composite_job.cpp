// One report, one progress bar and one way to stop, for a call that is made of others.
#include "composite_job.hpp"

#include <algorithm>
#include <tuple>

#include "internal/host_work.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "mining_support.hpp"

namespace locum::analysis {
namespace {

/// Adds each of `more` to `list`, or has `fold` add it to an entry with the same key.
template <class Entry, class Key, class Fold>
void fold_entries(std::vector<Entry>& list, const std::vector<Entry>& more, const Key& key,
                  const Fold& fold) {
  for (const Entry& entry : more) {
    const auto like = std::ranges::find(list, key(entry), key);
    if (like == list.end()) {
      list.push_back(entry);
    } else {
      fold(*like, entry);
    }
  }
}

}  // namespace

CompositeJob::CompositeJob(Runtime& runtime, const Control& control, std::string_view name,
                           DType dtype, std::vector<Dims> shapes)
    : runtime_(runtime),
      control_(control),
      job_(runtime, unwatched_, name, dtype, std::move(shapes)) {}

void CompositeJob::check(const Comparison& comparison, std::int64_t windows,
                         std::int64_t other_windows) {
  if (const Fault fault = comparison_fault(comparison, windows, other_windows)) job_.reject(*fault);
}

Control CompositeJob::part(double from, double to) {
  Control inner{control_.deadline, control_.stop};
  if (control_.progress) {
    inner.progress = [this, from, to](double share) { tell(from + share * (to - from)); };
  }
  return inner;
}

void CompositeJob::add(const Report& inner) {
  if (inner_.device.empty()) {
    inner_.device = inner.device;
    inner_.variant = inner.variant;
  }
  fold_entries(
      inner_.attempts, inner.attempts,
      [](const Attempt& a) { return std::tie(a.device, a.variant, a.outcome, a.code); },
      [](Attempt& sum, const Attempt& more) {
        sum.seconds += more.seconds;
        sum.count += more.count;
        sum.share += more.share;
      });
  fold_entries(
      inner_.stages, inner.stages,
      [](const Report::Stage& s) { return std::tie(s.name, s.device, s.variant); },
      [](Report::Stage& sum, const Report::Stage& more) { sum.seconds += more.seconds; });
  fold_entries(
      inner_.devices, inner.devices, [](const Report::Device& d) { return std::tie(d.id); },
      [](Report::Device&, const Report::Device&) {});
}

void CompositeJob::for_each(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  std::atomic<std::int64_t> ended = 0;
  std::exception_ptr thrown;
  const auto guarded = [&](const auto& function) {
    try {
      function();
    } catch (...) {
      if (!failed_.exchange(true)) thrown = std::current_exception();
    }
  };
  const auto work = [&] {
    guarded([&] {
      for (std::int64_t number = next++; number < count; number = next++) {
        poll();
        body(number);
        reached_ = static_cast<double>(number) / static_cast<double>(count);
      }
    });
    ++ended;
  };
  const std::int64_t threads = std::min<std::int64_t>(detail::host_threads(runtime_), count);
  std::vector<std::thread> helpers;
  try {
    while (std::ssize(helpers) + 1 < threads) helpers.emplace_back(work);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): those that started will do
  }
  work();
  // The progress callback may be what stops the call, and only this thread can run it.
  while (ended <= std::ssize(helpers) && !failed_) {
    guarded([&] { poll(); });
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  for (std::thread& helper : helpers) helper.join();
  if (thrown) std::rethrow_exception(thrown);
}

void CompositeJob::poll() {
  if (failed_ || control_.stop.stop_requested()) {
    throw Error(Outcome::cancelled, "the call was cancelled");
  }
  if (control_.deadline && std::chrono::steady_clock::now() >= *control_.deadline) {
    throw Error(Outcome::cancelled, "the deadline passed");
  }
  if (std::this_thread::get_id() == caller_) tell(reached_);
}

void CompositeJob::tell(double share) {
  told_ = std::max(told_, share);
  if (control_.progress) float_mode_.as_host([&] { control_.progress(told_); });
}

Report CompositeJob::finish() {
  if (told_ < 1) tell(1);
  Report own = job_.finish();
  inner_.kernel = std::move(own.kernel);
  inner_.seconds = own.seconds;
  inner_.dtype = own.dtype;
  inner_.shapes = std::move(own.shapes);
  return std::move(inner_);
}

}  // namespace locum::analysis
