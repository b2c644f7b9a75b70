// Writes what a task returns for a tile.
#pragma once

#include "reduce/tiles.hpp"

namespace locum::cpu::reduction {

/// Writes to the task's first operand what it wants of a folded tile: results, or states.
/// If anything `overflowed` while the states were made, those that are not finite are made again.
void write_results(const Plan& plan, const Tile& tile, States states, bool overflowed,
                   const locum_operand& out);

}  // namespace locum::cpu::reduction
