#pragma once

#include <cstddef>

namespace locum::cpu::matmul {

/// Room for packed operands, aligned to a cache line. It is kept for later products, because fresh
/// pages cost more than a small product does.
class Workspace {
 public:
  /// Throws `std::bad_alloc`.
  explicit Workspace(std::size_t bytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  void* data() const { return block_ + 1; }

 private:
  struct alignas(64) Header {
    std::size_t bytes;
  };
  Header* block_ = nullptr;
};

/// The size of one core's level 2 cache.
std::size_t level2_bytes();

}  // namespace locum::cpu::matmul
