// The loops round the micro-kernels, and how threads share them.
#pragma once

#include <atomic>

#include "gemm/micro_kernels.hpp"
#include "kernel.hpp"

namespace locum::cpu::matmul {

/// Calls `body(item, worker)` for each item, on at most `workers` threads.
template <class Body>
void share_out(const Call& call, Index items, Index workers, const Body& body) {
  if (items == 1) return body(0, 0);
  std::atomic<Index> next = 0;
  call.pool.for_each(std::min(items, workers), call.control, [&](Index worker) {
    for (Index item = next++; item < items; item = next++) {
      call.control.throw_if_cancelled();
      body(item, worker);
    }
  });
}

/// Multiplies matrices of one shape and layout.
///
/// A slab of A is packed once, by all threads. Each thread then takes a block of C, and for each
/// layer of the depth packs a block of B that stays in its level 2 cache while A's tiles stream by.
/// An operand that would be read too seldom to repay its packing is read where it lies.
template <class R>
class Multiplier {
 public:
  /// Whether the transposed product is the faster one.
  static bool prefers_transpose(const MicroKernels<R>& kernels, const Product<R>& product);

  /// The depth is at least 1, and that of every product to come is no greater.
  Multiplier(const Call& call, const Product<R>& like, Index threads);

  /// Reals of workspace that `run` needs.
  Index room() const { return slab_room_ + threads_ * block_room_; }
  void run(const Product<R>& product, R* room) const;

 private:
  void choose_layers(const Product<R>& like);
  void choose_blocks(const Product<R>& like);
  Index pieces_of_last(Index blocks, Index rows) const;
  void run_slab(const Product<R>& slab, R* room) const;
  void run_block(const Product<R>& slab, Index i, Index rows, Index j, R* room, Index worker) const;
  void pack_slab(const Product<R>& slab, R* to) const;
  void run_tiles(const Product<R>& layer, const R* packed_a, R* room) const;
  void run_dots(const Product<R>& layer, R* room) const;

  const Call& call_;
  const MicroKernels<R>& kernels_;
  Index threads_;
  Index parts_;
  Index tile_rows_;
  bool dots_;
  bool packs_a_ = false;
  bool packs_b_ = false;
  bool b_from_memory_ = false;
  // In elements.
  Index layer_depth_ = 0;
  Index slab_rows_ = 0;
  Index slab_depth_ = 0;
  Index block_rows_ = 0;
  Index block_columns_ = 0;
  // In reals.
  Index slab_room_ = 0;
  Index block_room_ = 0;
};

}  // namespace locum::cpu::matmul
