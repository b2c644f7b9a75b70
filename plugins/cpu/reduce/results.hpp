#pragma once

#include "reduce/tiles.hpp"

namespace locum::cpu::reduction {

/// Writes to the task's first operand what it wants of a folded tile: results, or states.
void write_results(const Plan& plan, const Tile& tile, States states, const locum_operand& out);

}  // namespace locum::cpu::reduction
