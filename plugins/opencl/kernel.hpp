// What the OpenCL plugin asks of each kernel's folder, and what it gives. No OpenCL type shows.
#pragma once

#include <variant>

#include "facts.hpp"
#include "source.hpp"
#include "tuning.hpp"

namespace locum::opencl {

/// A kernel's arguments. Built-in kernels take device buffers and 64-bit integers, never a struct.
class Arguments {
 public:
  struct Raw {
    const void* data;
    std::int64_t bytes;
  };
  using Value = std::variant<void*, std::int64_t, Raw>;

  /// The buffer, and then the offset of the operand's first element.
  Arguments& operand(const locum_operand& operand) {
    values_.emplace_back(operand.buffer);
    return numbers({operand.offset});
  }
  Arguments& buffer(void* handle) {
    values_.emplace_back(handle);
    return *this;
  }
  Arguments& numbers(std::initializer_list<std::int64_t> numbers) {
    values_.insert(values_.end(), numbers.begin(), numbers.end());
    return *this;
  }
  /// A value of any type that outlives the launch or, for null, that much local memory.
  Arguments& raw(const void* data, std::int64_t bytes) {
    values_.emplace_back(Raw{data, bytes});
    return *this;
  }

  const std::vector<Value>& values() const { return values_; }

 private:
  std::vector<Value> values_;
};

/// What a built kernel allows, which may be far less than its device does.
struct ProgramLimits {
  std::int64_t items = 1;  ///< In a group.
  std::int64_t spare_local_bytes = 0;
};

/// The work-items of one launch.
struct Grid {
  int dimensions = 1;
  Triple offset{};
  Triple global{};
  Triple local{};
};

/// A device, while it runs one task.
class Launcher {
 public:
  virtual const Facts& facts() const = 0;
  /// The shape that is asked for, which the variant has listed. Empty for its usual one.
  virtual const Sizes& sizes() const = 0;
  /// Builds the program if need be, and makes it the current one.
  virtual ProgramLimits build(const Source& source) = 0;
  /// The same. Returns the program's limit for a group of one dimension.
  std::int64_t use(const Source& source) {
    return std::min(build(source).items, facts().group_limit);
  }
  /// The same, where the task's program and variant alone decide the source. It is made only once.
  virtual std::int64_t use_for_program(const std::function<Source()>& make) = 0;
  /// Queues the current program. The task ends when all that it has queued is done and signed for.
  virtual void launch(const Arguments& arguments, std::int64_t groups, std::int64_t items) = 0;
  /// The same, for a program that signs once. `raw_sum` is the raw arguments' part of the seal.
  virtual void launch(const Arguments& arguments, const Grid& grid, std::uint64_t raw_sum) = 0;
  /// Waits for what is queued, reports progress, and throws if the task is cancelled.
  virtual void wait(double fraction_done) = 0;
  virtual void write(void* buffer, std::span<const std::byte> bytes) = 0;
  virtual void zero(void* buffer, std::int64_t offset, std::int64_t bytes) = 0;
  /// Says which variant's program the task runs.
  virtual void ran_as(std::string_view variant) = 0;
  /// Device memory that lasts until the task ends.
  virtual void* scratch(std::int64_t bytes) = 0;
  /// Memory that holds `numbers`, for when there are too many to pass as arguments. It is only
  /// read.
  virtual void* table(std::vector<std::int64_t> numbers) = 0;

 protected:
  ~Launcher() = default;
};

struct Kernel {
  std::string_view name;
  /// Best first. Throws an unsupported `Failure` if the device cannot run the program.
  std::vector<plugin::Variant> (*variants)(const Facts& facts, std::string_view program);
  void (*run)(Launcher& device, std::string_view variant, const plugin::Task& task);
};

constexpr std::int64_t divide_up(std::int64_t total, std::int64_t each) {
  return (total + each - 1) / each;
}

/// For a kernel that works only in groups of `needed` items, and whose own limit is lower.
inline plugin::Failure groups_too_small(std::int64_t needed, std::int64_t limit) {
  return {LOCUM_LAUNCH_REFUSED, "the kernel needs groups of " + std::to_string(needed) +
                                    ", and may have " + std::to_string(limit)};
}

/// The member of `shapes` with this name.
template <class Shape>
Shape named(const std::vector<Shape>& shapes, std::string_view name) {
  for (const Shape& shape : shapes) {
    if (shape.name == name) return shape;
  }
  throw plugin::Failure(LOCUM_UNSUPPORTED, "no variant " + std::string(name));
}

extern const Kernel elementwise;
extern const Kernel elementwise2;
extern const Kernel gemm;
extern const Kernel matrix_profile;
extern const Kernel matrix_profile_screen;
extern const Kernel reduce;
extern const Kernel reduce2;
extern const Kernel user;

}  // namespace locum::opencl
