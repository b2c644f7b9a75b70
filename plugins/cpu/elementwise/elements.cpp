// Walks an operand's rows, and copies each in the quickest way that its step allows.
#include "elementwise/elements.hpp"

#include <algorithm>

namespace locum::cpu::ew {
namespace {

/// Shorter rows cost less to copy than a call does.
constexpr std::int64_t shortest_called_row = 32;

/// Calls `function` with a zero of an integer type of that size.
template <class Function>
void with_word(std::int64_t bytes, const Function& function) {
  if (bytes == 1) return function(std::uint8_t{});
  if (bytes == 2) return function(std::uint16_t{});
  return bytes == 4 ? function(std::uint32_t{}) : function(std::uint64_t{});
}

template <class Word>
void copy_words(const std::byte* __restrict from, std::int64_t from_step, std::byte* __restrict to,
                std::int64_t to_step, std::int64_t count) {
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t together = 16 / size;
  std::int64_t i = 0;
  if (from_step == size && to_step == size) {
    for (; i + together <= count; i += together) std::memcpy(to + i * size, from + i * size, 16);
  } else if (from_step == 0 && to_step == size) {
    std::array<Word, together> copies;
    for (Word& copy : copies) std::memcpy(&copy, from, size);
    for (; i + together <= count; i += together) std::memcpy(to + i * size, copies.data(), 16);
  }
#pragma GCC unroll 4
  for (; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, size);
}

}  // namespace

Elements::Elements(const locum_operand& operand, Target target)
    : operand_(&operand),
      part_(plugin::size_of(plugin::part_of(operand.dtype))),
      bytes_(plugin::size_of(operand.dtype)),
      copiers_(copiers_for(target, part_ == 8)) {}

std::int64_t Elements::offset_of_row(std::int64_t row) const {
  std::int64_t offset = 0;
  for (int axis = operand_->rank - 2; axis > 0; --axis) {
    offset += row % operand_->shape[axis] * operand_->strides[axis];
    row /= operand_->shape[axis];
  }
  return offset + row * operand_->strides[0];
}

/// Calls `visit(address, elements before, length)` for each run along the last axis.
template <class Visit>
void Elements::for_rows(std::int64_t first, std::int64_t count, const Visit& visit) const {
  const std::int64_t step = this->step();
  if (operand_->rank == 1) return visit(address(first * step), 0, count);
  const std::int64_t length = row();
  const std::int64_t rows = operand_->shape[operand_->rank - 2];
  const std::int64_t row_bytes = operand_->strides[operand_->rank - 2] * bytes_;
  std::int64_t at = first / length;
  std::int64_t skipped = first % length;
  for (std::int64_t done = 0; done < count;) {
    std::byte* start = address(offset_of_row(at));
    for (std::int64_t left = rows - at % rows; left > 0 && done < count; --left, ++at) {
      const std::int64_t taken = std::min(count - done, length - skipped);
      visit(start + skipped * step * bytes_, done, taken);
      done += taken;
      skipped = 0;
      if (left > 1) start += row_bytes;
    }
  }
}

const std::byte* Elements::run_in_a_row(std::int64_t first, std::int64_t count) const {
  if (step() != 1 || row() < count || first % row() + count > row()) return nullptr;
  return address(offset_of_row(first / row()) + first % row());
}

void Elements::load(std::int64_t first, std::int64_t count, std::byte* real,
                    std::byte* imag) const {
  if (step() == 1 && part_ >= 4 && row() >= shortest_called_row) {
    return for_rows(first, count, [&](std::byte* from, std::int64_t done, std::int64_t length) {
      copiers_.load(from, real + done * part_, imag == nullptr ? imag : imag + done * part_,
                    length);
    });
  }
  with_word(part_, [&, apart = step() * bytes_]<class Word>(Word) {
    constexpr std::int64_t size = sizeof(Word);
    for_rows(first, count, [=](std::byte* from, std::int64_t done, std::int64_t length) {
      copy_words<Word>(from, apart, real + done * size, size, length);
      if (imag != nullptr) copy_words<Word>(from + size, apart, imag + done * size, size, length);
    });
  });
}

void Elements::store(std::int64_t first, std::int64_t count, const std::byte* real,
                     const std::byte* imag, bool stream) const {
  if (step() == 1 && part_ >= 4 && row() >= shortest_called_row) {
    return for_rows(first, count, [&](std::byte* to, std::int64_t done, std::int64_t length) {
      const bool streams = stream && reinterpret_cast<std::uintptr_t>(to) % line_bytes == 0;
      copiers_.store(real + done * part_, imag == nullptr ? imag : imag + done * part_, to, length,
                     streams);
    });
  }
  with_word(part_, [&, apart = step() * bytes_]<class Word>(Word) {
    constexpr std::int64_t size = sizeof(Word);
    for_rows(first, count, [=](std::byte* to, std::int64_t done, std::int64_t length) {
      if (to == real + done * size) return;  // The result is an input, which is the output.
      copy_words<Word>(real + done * size, size, to, apart, length);
      if (imag != nullptr) copy_words<Word>(imag + done * size, size, to + size, apart, length);
    });
  });
}

}  // namespace locum::cpu::ew
