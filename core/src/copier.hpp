#pragma once

#include <cstddef>

#include "locum/array.hpp"

namespace locum::detail {

/// Shares a large copy among threads, because one core moves a tenth of what a GPU's bus can. The
/// threads end with the copy, so there is nothing to idle, or to lose in a fork.
class Copier {
 public:
  /// 0 means no limit but the machine's.
  explicit Copier(int threads) : threads_(threads) {}

  /// Copies one index of each broadcast axis. The views are broadcast along the same axes.
  void copy_distinct(const ArrayView& from, const MutableView& to) const;
  void copy_bytes(const std::byte* from, std::byte* to, std::size_t count) const;

 private:
  int threads_;
};

/// Copies `from` to `to` on at most `parts` threads, each taking a slice of the outermost axis.
void copy_in_parts(const ArrayView& from, const MutableView& to, std::int64_t parts);

}  // namespace locum::detail
