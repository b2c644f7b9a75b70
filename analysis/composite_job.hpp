// A call that is made of other calls, and of loops on the host.
#pragma once

#include <atomic>
#include <thread>

#include "locum/kernel.hpp"
#include "locum/neighbors.hpp"
#include "platform/float_mode.hpp"

namespace locum::analysis {

/// Gives such a call one `Control` and one report.
class CompositeJob {
 public:
  /// `runtime` and `control` outlive this.
  CompositeJob(Runtime& runtime, const Control& control, std::string_view name, DType dtype,
               std::vector<Dims> shapes);

  /// For checking arguments.
  Job& job() { return job_; }
  /// Rejects a comparison that does not suit a series of this many windows.
  void check(const Comparison& comparison, std::int64_t windows, std::int64_t other_windows = 0);

  /// The control for an inner call, which takes the progress from one share to another.
  Control part(double from, double to);
  /// Adds an inner call's attempts to the report.
  void add(const Report& inner);

  /// Calls `body` for each number below `count` on the host's threads, as the whole of the call's
  /// progress. Throws what the first to fail threw.
  void for_each(std::int64_t count, const std::function<void(std::int64_t)>& body);
  /// Throws if the call must stop. A long `body` calls this often, on any thread.
  void poll();

  Report finish();

 private:
  void tell(double share);

  os::DefaultFloatMode float_mode_;  // Before `job_`, so that it has the host's mode.
  Runtime& runtime_;
  const Control& control_;
  const Control unwatched_{};
  Job job_;
  Report inner_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<double> reached_ = 0;
  std::atomic<bool> failed_ = false;
  double told_ = 0;
};

}  // namespace locum::analysis
