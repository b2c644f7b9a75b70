// Runs a plan on one block of elements at a time.
#pragma once

#include "elementwise/elements.hpp"
#include "elementwise/plan.hpp"

namespace locum::cpu::ew {

/// What a block may do beyond computing its result in planes.
struct Extras {
  bool shortcuts = false;
  bool to_output = false;  ///< Whether its last pass may write the output.
  bool stream = false;
  const Instruction* prefetcher = nullptr;  ///< The pass that prefetches the inputs,
  std::int64_t ahead = 0;                   ///< from this element on.
};

/// One thread's planes.
class Evaluator {
 public:
  enum class Result { in_planes, in_output, needs_planes };

  static std::int64_t bytes_needed(const Plan& plan);
  /// `memory` starts on a line. Blocks will have at most `longest` elements. The operands are a
  /// task's, with the output first.
  Evaluator(const Plan& plan, std::span<const Elements> operands, std::byte* memory,
            std::int64_t longest);

  /// With shortcuts it gives up, and `needs_planes`, if any element needs the scalar pass.
  Result run(std::int64_t first, std::int64_t count, const Extras& extras = {}) const;

  /// Where the result is, which may be in an input.
  const std::byte* real() const { return contents_[plan_.result.real]; }
  const std::byte* imag() const { return contents_[plan_.result.imag]; }

 private:
  std::byte* plane(int number) const;
  std::byte* claim(int number) const { return contents_[number] = plane(number), plane(number); }
  void load(const Instruction& instruction, std::int64_t first, std::int64_t count) const;
  void add_extras(Pass& pass, const Instruction& instruction, std::int64_t first,
                  const Extras& extras) const;

  const Plan& plan_;
  std::span<const Elements> operands_;
  std::byte* planes_;
  /// For each plane, and before them `no_plane`: itself, or the input's memory that stands for it.
  const std::byte** contents_;
};

}  // namespace locum::cpu::ew
