// How a kernel describes its work to the runtime. Only those who write a kernel need this.
//
// A kernel's function checks its arguments, makes a `Job`, and runs one or more `Stage`s in it. A
// stage cuts its work into `Task`s, sized for whichever device is next; the job does the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "locum/array.hpp"
#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"

namespace locum {

namespace detail {
class BufferState;
class Crew;
class JobState;
}  // namespace detail

/// Memory that many tasks read. It goes to a device once, and stays there while this object lives.
/// The memory must not change meanwhile. If it is not dense, or a device cannot hold all of it,
/// each task brings its own part instead.
class LOCUM_API Buffer {
 public:
  explicit Buffer(const ArrayView& contents);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  const ArrayView& view() const { return view_; }

 private:
  friend class detail::BufferState;
  ArrayView view_;
  mutable std::shared_ptr<detail::BufferState> state_;  // Made when a device first needs it.
};

enum class Access : std::uint32_t { read = 1, write = 2, update = 3 };

struct Operand {
  /// `buffer`, if given, contains the view.
  static Operand read(const ArrayView& view, const Buffer* buffer = nullptr) {
    return {view, Access::read, buffer};
  }
  /// The task writes every element, and reads none.
  static Operand write(const MutableView& view) { return {view, Access::write, nullptr}; }
  static Operand update(const MutableView& view) { return {view, Access::update, nullptr}; }

  ArrayView view;
  Access access;
  const Buffer* buffer;
};

/// Plain data, so that it can cross to a worker process.
struct Task {
  template <class Params>
  requires std::is_trivially_copyable_v<Params>
  void set_params(const Params& value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    params.assign(bytes.begin(), bytes.end());
  }

  std::vector<std::byte> params{};
  std::vector<Operand> operands{};
  double operations = 0;  ///< In the unit of `Work::operations`.
};

/// An amount of work, or a limit on it.
struct Work {
  /// About one for each floating-point operation at the processor's best rate. Speeds are learned
  /// for each program, so it matters most that the count grows in step with the time.
  double operations = 0;
  double bytes = 0;  ///< Of operands.
};

/// What a check found wrong, if anything.
using Fault = std::optional<std::string>;

/// A finished task, before its results reach the operands.
struct Sample {
  /// For each operand: what the device returned, or the operand itself if it is only read.
  std::span<const ArrayView> results;
  std::uint64_t seed = 0;  ///< Differs from task to task.
  double effort = 0;       ///< Scalar operations that the check may spend, beyond a small minimum.
};

class Stage;

/// A small problem with a known answer.
struct Case {
  std::string name{};
  std::shared_ptr<Stage> stage{};
  std::function<Fault()> verify{};  ///< Called once the stage is done.
};

/// One piece of device code: a kernel with its dtypes and operation fixed.
struct Program {
  std::string kernel{};
  std::string key{};
  /// Fresh cases that together span several work-groups and a ragged edge. A variant serves the
  /// program only after passing them.
  std::function<std::vector<Case>()> cases{};
  /// For a light stage beside the main one. It goes to the last resort first, even when strict, and
  /// its successes are not among the report's attempts.
  bool helper = false;
};

/// Adds a program to those that `doctor` examines.
LOCUM_API void register_program(Program program);
LOCUM_API std::vector<Program> registered_programs();

/// Work that one program does, cut into tasks as the job goes.
class LOCUM_API Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage();

  virtual const Program& program() const = 0;
  virtual bool done() const = 0;
  virtual Work remaining() const = 0;

  /// Fills the empty `task` with the next piece: within `limit` if it can be, or else the smallest
  /// there is. If the task fails, this is called again, perhaps with another limit.
  virtual void cut(const Work& limit, Task& task) = 0;

  /// Samples the results of the task last cut. Rounding must never raise an alarm.
  virtual Fault spot_check(const Task& task, const Sample& sample) const = 0;

  /// The task last cut is finished, and its results are in its operands.
  virtual void advance() = 0;
};

struct StageOptions {
  std::string_view name = "main";
  /// Its tasks write the caller's own memory, which an error then reports.
  bool writes_callers_memory = false;
};

class Job;

/// Runs the stages that compute `output` from `inputs`, and writes all of `output`.
///
/// It may be kept and run again long after the call, so it owns all else that it uses. The views
/// may stand for device memory: tasks can take any part of them as operands, and the job skips a
/// spot check that would need them, but other code must call `Job::to_host` before it reads or
/// writes one.
using Recipe =
    std::function<void(Job& job, std::span<const ArrayView> inputs, const MutableView& output)>;

/// One call of a kernel. While it lives, its thread is in the default floating-point mode.
class LOCUM_API Job {
 public:
  /// `runtime` and `control` outlive the job. The rest goes in the report.
  Job(Runtime& runtime, const Control& control, std::string_view kernel, DType dtype,
      std::vector<Dims> shapes);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Throws the `Error` for a bad argument, with the report.
  [[noreturn]] void reject(const std::string& message);

  /// Runs the stage to its end, on as many devices as that takes. Throws `Error`.
  void run(Stage& stage, const StageOptions& options = {});

  /// The view for tasks that read `input`. The job then prefers the device that holds it. As in a
  /// `Recipe`, it may stand for device memory. Rejects a null pointer.
  ArrayView use(const Input& input);
  /// Lets the kernel's own code touch `view`, by bringing the array that contains it to the host.
  void to_host(const ArrayView& view);

  /// For locum's own kernels, and not part of the interface.
  detail::Crew& crew();

  /// Runs the recipe into a new dense array, and ends the job.
  Resident produce(std::span<const Input> inputs, DType dtype, const Dims& shape, Recipe recipe);
  /// Ends the job.
  Report finish();

 private:
  friend class detail::JobState;
  std::unique_ptr<detail::JobState> state_;
};

}  // namespace locum
