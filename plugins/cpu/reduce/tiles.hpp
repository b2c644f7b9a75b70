// How a task's lines are cut into tiles, and a tile folded into a state for each of its lines.
#pragma once

#include "reduce/source.hpp"

namespace locum::cpu::reduction {

struct Plan {
  Plan(const plugin::Task& task, Target target);

  Index tile_count() const {
    return divide_up(groups, tile_groups) * divide_up(channels, tile_channels);
  }
  Tile tile(Index index, Index first, Index count) const;

  /// Whether the fold is "sum" or "dot".
  bool sums() const {
    const std::int32_t operation = params.operation;
    return operation == LOCUM_REDUCE_SUM || operation == LOCUM_REDUCE_MEAN || operands == 2;
  }

  /// Of a tile's states.
  Index states_bytes() const { return LOCUM_REDUCE_WORDS * word_bytes; }
  States states_at(std::byte* memory) const { return {memory, word_bytes}; }
  /// Adds to `left`, the states of the tile's first `shift` positions, those of the next ones.
  void merge(const Tile& tile, States left, States right, Index shift) const {
    code.merge(left, right, {tile.channels, tile.groups, group_pitch, shift});
  }

  locum_reduce_params params;  ///< With VAR in place of STD.
  bool takes_root;
  /// It has scratch memory, so each thread then needs a plan of its own.
  std::unique_ptr<Fusion> fusion;
  Code code{};
  int operands;
  int channel_axis = 0;
  std::array<Source, 2> sources;
  Index groups = 1;
  Index channels = 1;
  Index length = 0;

  Index lanes = LOCUM_REDUCE_LANES;  ///< Positions in a row of a leaf. A power of two.
  Index depth = LOCUM_REDUCE_DEPTH;  ///< Rows in a leaf.
  Index tile_groups = 1;
  Index tile_channels = 1;
  Index group_pitch = 0;  ///< In states.
  Index word_bytes = 0;

 private:
  void take_channels_side_by_side();
};

/// One thread's work on tiles, in memory that it is lent.
class TileReducer {
 public:
  /// For tiles of up to `length` positions.
  static Index bytes_needed(const Plan& plan, Index length);
  TileReducer(const Plan& plan, std::byte* memory);

  const Plan& plan() const { return plan_; }
  /// Room for a result, until the next `fold`.
  States own_states() const { return spare(0); }
  void fold(const Tile& tile, States into);

 private:
  States spare(int level) const { return plan_.states_at(levels_ + level * plan_.states_bytes()); }
  void sections(Index first, Index length, States into, int level);
  Index fold_together(Index first, Index length, States into);
  void blocks(Index first, Index length, States into, int level);
  bool fold_subtree(Index first, Index length, States into);
  void set_leaf_range(Index first, Index length);

  const Plan& plan_;
  Tile tile_{};
  Tile place_{};  ///< Of the leaf.
  Leaf leaf_{};
  std::array<std::byte*, 2> buffers_;
  States batch_;
  std::byte* levels_;
};

}  // namespace locum::cpu::reduction
