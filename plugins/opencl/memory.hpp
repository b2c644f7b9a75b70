// A device's buffers.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "api.hpp"
#include "facts.hpp"

namespace locum::opencl {

/// What a `locum_operand::buffer` points to.
struct Allocation {
  cl::Buffer buffer;
  std::int64_t bytes = 0;
};

/// Any thread may use it.
class Memory {
 public:
  Memory(const Facts& facts, const cl::Context& context) : facts_(facts), context_(context) {}

  std::unique_ptr<Allocation> allocate(std::int64_t bytes);
  /// Keeps the buffer for reuse, within a limit, because drivers are slow to allocate.
  void free(std::unique_ptr<Allocation> allocation) noexcept;
  /// Gives every kept buffer back to the driver.
  void trim() noexcept;

 private:
  const Facts& facts_;
  const cl::Context& context_;
  std::mutex mutex_;
  std::list<std::unique_ptr<Allocation>> spare_;  ///< The most recently freed is first.
  std::int64_t spare_bytes_ = 0;
};

}  // namespace locum::opencl
