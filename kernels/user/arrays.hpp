// The memory that one run of a plan works on.
#pragma once

#include "user/plan.hpp"

namespace locum::user {

/// A row of bytes for each of a plan's slots: the array itself where that will do, or else a copy.
class Arrays {
 public:
  Arrays() = default;
  /// If `spare_inputs`, every input that the kernel writes is copied.
  Arrays(const Plan& plan, std::span<const ArrayView> inputs, std::span<const MutableView> outputs,
         bool spare_inputs);

  /// Adds a row in memory that someone else owns.
  void add(const MutableView& row) { rows_.push_back(row); }
  /// Adds a row of its own, aligned for any type, with a copy of `from` if that is given.
  void add_new(std::int64_t bytes, const ArrayView* from);

  const MutableView& operator[](std::size_t slot) const { return rows_[slot]; }
  /// Copies what the kernel wrote in its own rows back to the `inputs` that they were made from.
  void write_back(const Plan& plan, std::span<const ArrayView> inputs) const;

 private:
  std::vector<MutableView> rows_;
  std::vector<Array> owned_;
};

inline std::int64_t bytes_in(const Layout& layout) {
  return layout.size() * size_of(layout.dtype());
}

}  // namespace locum::user
