// A device's memory.
#pragma once

#include <list>
#include <memory>

#include "api.hpp"
#include "facts.hpp"
#include "locum/thread_team.hpp"

namespace locum::opencl {

/// What a `locum_operand::buffer` points to.
struct Allocation {
  cl::Buffer buffer;
  std::int64_t bytes = 0;
};

/// One device's buffers, and transfers to and from them.
class Memory {
 public:
  Memory(const Facts& facts, const cl::Context& context, const cl::CommandQueue& queue,
         int threads);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  std::unique_ptr<Allocation> allocate(std::int64_t bytes);
  /// Keeps the buffer for reuse, within a limit, because drivers are slow to allocate.
  void free(std::unique_ptr<Allocation> allocation) noexcept;
  /// Gives every kept buffer back to the driver.
  void trim() noexcept;

  void write(const Allocation& to, std::int64_t offset, const void* data, std::int64_t bytes);
  void read(const Allocation& from, std::int64_t offset, void* data, std::int64_t bytes);

 private:
  /// A piece of pinned host memory, and the transfer that last used it.
  struct Slot {
    std::byte* data = nullptr;
    cl::Event busy;

    void await();
  };

  bool staged(std::int64_t bytes);

  detail::ThreadTeam team_;
  const Facts& facts_;
  const cl::Context& context_;
  const cl::CommandQueue& queue_;
  std::list<std::unique_ptr<Allocation>> spare_;  ///< The most recently freed is first.
  std::int64_t spare_bytes_ = 0;
  cl::Buffer pinned_;
  std::array<Slot, 4> slots_;
  std::size_t next_slot_ = 0;
};

}  // namespace locum::opencl
