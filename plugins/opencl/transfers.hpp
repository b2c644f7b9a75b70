// Moves data between the host and a device's buffers.
#pragma once

#include "locum/thread_team.hpp"
#include "memory.hpp"

namespace locum::opencl {

/// Any thread may use it. A card with memory of its own reads pinned memory five to ten times as
/// fast as ordinary memory. With unified memory, nothing is pinned or staged.
class Transfers {
 public:
  /// `queue` is the one that launches.
  Transfers(plugin::Host host, const Facts& facts, const cl::Context& context,
            const cl::Device& device, const cl::CommandQueue& queue);
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  void write(const Allocation& to, std::int64_t offset, const void* data, std::int64_t bytes);
  void read(const Allocation& from, std::int64_t offset, void* data, std::int64_t bytes);

 private:
  enum Direction { up, down };
  struct Mapping {
    cl::Buffer buffer;
    std::byte* data;
  };
  /// A piece of pinned host memory, and the transfer that last used it.
  struct Slot {
    std::byte* data = nullptr;
    cl::Event busy;

    void await();
  };

  bool goes_directly(const void* data, std::int64_t bytes);
  void pin(std::int64_t first, std::int64_t end);
  void move_directly(Direction direction, const Allocation& buffer, std::int64_t offset,
                     std::byte* data, std::int64_t bytes);
  std::byte* map(cl_mem_flags flags, std::int64_t bytes, void* memory);

  bool is_staged(std::int64_t bytes) const;
  void make_slots();
  void write_staged(const Allocation& to, std::int64_t offset, const std::byte* data,
                    std::int64_t bytes);
  void read_staged(const Allocation& from, std::int64_t offset, std::byte* data,
                   std::int64_t bytes);

  plugin::Host host_;
  const Facts& facts_;
  const cl::Context& context_;
  const cl::Device& device_;
  const cl::CommandQueue& queue_;
  std::span<std::byte> shared_;  ///< The worker's transfer memory.

  std::mutex mutex_;                             ///< Guards the rest.
  std::array<cl::CommandQueue, 2> side_queues_;  ///< For each direction, beside the launches.
  std::vector<Mapping> mappings_;
  std::vector<bool> pinned_;  ///< For each part of `shared_`.
  bool cannot_pin_ = false;
  detail::ThreadTeam team_;
  std::array<Slot, 4> slots_;
  std::size_t next_slot_ = 0;
};

}  // namespace locum::opencl
