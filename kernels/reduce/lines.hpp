// The operands of a call, with their axes merged and ordered as tasks want them.
#pragma once

#include <optional>

#include "reduce/problem.hpp"

namespace locum::reduction {

/// Lines [outer][inner] from a corner on, and `length` elements of each from `first` on.
struct Box {
  std::int64_t slab = 0;
  std::int64_t outer_at = 0;
  std::int64_t inner_at = 0;
  std::int64_t first = 0;
  std::int64_t outer = 0;
  std::int64_t inner = 0;
  std::int64_t length = 0;

  std::int64_t lines() const { return outer * inner; }
};

/// The lines to reduce, as slabs of [outer][inner]. There are several slabs only if more than two
/// kept axes cannot be merged.
class Lines {
 public:
  enum Which { x, y, out };

  /// `result` has the shape of the operands without `axis`. Without an axis there is one line.
  Lines(const Problem& problem, const ArrayView& first, const ArrayView& second,
        const MutableView& result, std::optional<std::size_t> axis);

  std::int64_t count() const { return count_; }
  std::int64_t outer() const { return outer_.length; }
  std::int64_t inner() const { return inner_.length; }
  std::int64_t length() const { return length_; }
  /// Whether neighbouring lines are closer in memory than the elements of one.
  bool columnar() const;
  /// Whether the one line runs through several axes, so that no stride describes it.
  bool scattered() const { return along_.size > 1; }

  /// [outer][inner][length]. If the line is scattered, all of it, in its own axes.
  ArrayView input(Which which, const Box& box) const;
  /// [outer][inner].
  MutableView output(const Box& box) const;

 private:
  struct Axis {
    std::int64_t length = 1;
    std::array<std::int64_t, 3> strides{};
  };
  struct Axes {
    std::array<Axis, max_rank> at{};
    std::size_t size = 0;

    void order_as_in_memory();
    void merge_neighbours();
    Axis take(std::size_t index);
  };

  void run_forwards(Axes& axes);
  std::byte* corner(Which which, const Box& box) const;

  std::array<std::byte*, 3> data_;
  std::array<DType, 3> types_;
  Axes slabs_;
  Axes along_;
  Axis outer_;
  Axis inner_;
  std::int64_t count_;
  std::int64_t length_;
};

/// Copies `count` elements of `from`, starting at `first` in C order, to dense memory.
void copy_range(const ArrayView& from, std::int64_t first, std::int64_t count, std::byte* to);

}  // namespace locum::reduction
