// Copies an operand's elements to planes and back.
#pragma once

#include "elementwise/block.hpp"

namespace locum::cpu::ew {

/// An operand's elements, counted in C order. It follows any change in the operand's offset, shape
/// and strides.
class Elements {
 public:
  Elements(const locum_operand& operand, Target target);

  std::int64_t element_bytes() const { return bytes_; }
  bool dense() const { return operand_->rank == 1 && step() == 1; }
  /// Of a dense operand.
  std::byte* address(std::int64_t index) const {
    return static_cast<std::byte*>(operand_->buffer) + (operand_->offset + index) * bytes_;
  }
  /// Where the elements are, if they are adjacent; or null.
  const std::byte* run_at(std::int64_t first, std::int64_t count) const {
    return dense() ? address(first) : run_in_a_row(first, count);
  }
  void fence() const { copiers_.fence(); }

  /// `imag` is null for elements of one part.
  void load(std::int64_t first, std::int64_t count, std::byte* real, std::byte* imag) const;
  void store(std::int64_t first, std::int64_t count, const std::byte* real, const std::byte* imag,
             bool stream) const;

 private:
  std::int64_t row() const { return operand_->shape[operand_->rank - 1]; }
  std::int64_t step() const { return operand_->strides[operand_->rank - 1]; }
  const std::byte* run_in_a_row(std::int64_t first, std::int64_t count) const;
  std::int64_t offset_of_row(std::int64_t row) const;
  template <class Visit>
  void for_rows(std::int64_t first, std::int64_t count, const Visit& visit) const;

  const locum_operand* operand_;
  std::int64_t part_;
  std::int64_t bytes_;
  Copiers copiers_;
};

}  // namespace locum::cpu::ew
