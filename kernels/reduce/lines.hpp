// The operands of a call, with their axes merged and ordered as tasks want them.
#pragma once

#include <bitset>
#include <boost/container/small_vector.hpp>

#include "reduce/problem.hpp"

namespace locum::reduction {

/// The axes that are reduced.
using AxisSet = std::bitset<max_rank>;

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
  /// The inputs have one shape, and `result` has that shape without the `reduced` axes. No address
  /// is used until a box is asked for.
  Lines(const Problem& problem, std::span<const ArrayView> inputs, const ArrayView& result,
        AxisSet reduced);

  std::size_t inputs() const { return operands_.size() - 1; }
  std::int64_t count() const { return count_; }
  std::int64_t outer() const { return outer_.length; }
  std::int64_t inner() const { return inner_.length; }
  std::int64_t length() const { return length_; }
  /// Whether neighbouring lines are closer in memory than the elements of one.
  bool columnar() const;
  /// Whether a line runs through several axes, so that no stride describes it.
  bool scattered() const { return along_.size > 1; }

  /// [outer][inner][length]. If lines are scattered, their axes stand in place of the last, and
  /// hold more than the box: its elements start at `first_within`.
  ArrayView input(std::size_t which, const Box& box) const;
  std::int64_t first_within(const Box& box) const;
  /// The one line, in its own axes.
  ArrayView whole_line(std::size_t which) const;
  /// [outer][inner].
  MutableView output(const Box& box) const;

 private:
  struct Operand {
    const std::byte* data;
    DType dtype;
    std::int64_t offset = 0;  ///< Of the corner of the first box, in elements.
    std::array<std::int64_t, max_rank + 1> strides{};  ///< The last is 0, for a missing axis.
  };
  struct Axis {
    std::int64_t length = 1;
    std::size_t index = max_rank;  ///< Among each operand's strides.
  };
  struct Axes {
    std::array<Axis, max_rank> at{};
    std::size_t size = 0;

    Axis take(std::size_t index);
  };

  std::int64_t lead_stride(const Axis& axis) const { return operands_[lead_].strides[axis.index]; }
  void run_forwards(const Axes& axes);
  void order_as_in_memory(Axes& axes) const;
  void merge_neighbours(Axes& axes) const;
  const std::byte* corner(const Operand& operand, const Box& box, std::int64_t first) const;
  /// Narrows the lengths of the scattered axes round the box. Returns the first element in them.
  std::int64_t narrow(const Box& box, std::span<std::int64_t> lengths) const;

  boost::container::small_vector<Operand, 3> operands_;  ///< The output is last.
  std::size_t lead_ = 0;  ///< The input with the most elements, whose memory sets the order.
  Axes slabs_;
  Axes along_;
  Axis outer_;
  Axis inner_;
  std::int64_t count_;
  std::int64_t length_ = 1;
};

/// How many elements it has, without those that a broadcast repeats.
std::int64_t distinct_elements(const Layout& layout);

/// Copies `count` elements of `from`, starting at `first` in C order, to dense memory.
void copy_range(const ArrayView& from, std::int64_t first, std::int64_t count, std::byte* to);

}  // namespace locum::reduction
