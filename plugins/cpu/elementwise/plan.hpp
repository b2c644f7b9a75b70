// Turns a task's steps into passes over as few planes as will do.
#pragma once

#include <vector>

#include "elementwise/block.hpp"
#include "locum/plugin.hpp"

namespace locum::cpu::ew {

inline constexpr int no_plane = -1;

/// The planes of a value.
struct Value {
  int real = no_plane;
  int imag = no_plane;
};

/// Where an instruction reads or writes an operand's memory directly, and so saves a copy to or
/// from planes. A block can do so only if none of its elements needs the scalar pass.
struct Shortcut {
  bool skipped = false;       ///< For a load whose only reader does that.
  std::array<int, 2> from{};  ///< Operands that it reads itself, or 0.
  bool to_output = false;
};

struct Instruction {
  Function function{};  ///< LOCUM_EW_ARRAY loads `operand`.
  std::array<int, 4> in{no_plane, no_plane, no_plane, no_plane};
  std::array<int, 2> out{no_plane, no_plane};
  int operand = 0;
  Routine* routine = nullptr;
  Shortcut shortcut{};
};

/// A plane that holds one number throughout.
struct Constant {
  int plane;
  std::uint64_t pattern;  ///< Its bits, repeated to fill these.
};

struct Plan {
  /// Shortcuts are sought only if there is a task to say which operands are dense.
  Plan(std::span<const locum_ew_step> steps, Target target, const plugin::Task* shortcuts_in);

  std::vector<Constant> constants;
  std::vector<Instruction> instructions;
  Value result;
  int planes = 0;
  bool has_shortcuts = false;
  std::int64_t widest = 4;  ///< Bytes in an element of any plane, or this at least.
};

}  // namespace locum::cpu::ew
