// Chooses a task's tiles, and folds each by the tree of locum/tasks/reduce.h.
#include "reduce/tiles.hpp"

#include <bit>
#include <cstring>

namespace locum::cpu::reduction {
namespace {

// Shorter lines are turned side by side, which costs less than folding each across its lanes.
constexpr Index shortest_lone_line = 48;
constexpr Index panel_bytes = 16384;
constexpr Index buffered_panel = 256;
constexpr Index narrowest_row = 64;
constexpr Index states_in_a_batch = 1024;

Index round_up(Index value, Index multiple) { return divide_up(value, multiple) * multiple; }

Index floor_power(Index value) {
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

/// The axis of `x` whose lines are best read side by side, if there is one.
std::optional<int> side_by_side(const locum_operand& x, Index length) {
  const Index inner = x.shape[1];
  const Index along = x.strides[x.rank - 1];
  if (length < shortest_lone_line && std::max(inner, x.shape[0]) > 1) {
    return inner >= widest_vector || inner >= x.shape[0] ? 1 : 0;
  }
  const bool interleaved = along == inner * x.strides[1];
  const bool nearer = std::abs(x.strides[1]) < std::abs(along);
  if (inner > 1 && nearer && (interleaved || inner >= widest_vector / 2)) return 1;
  return std::nullopt;
}

Index buffer_bytes(const Plan& plan) {
  const Index elements = (plan.depth + 1) * plan.lanes * plan.tile_channels + widest_vector;
  return round_up(elements * size_of(plan.code.stored), 64);
}

/// Of one word of a subtree's blocks. The odd cache line spreads the words over the cache's sets.
Index batch_word_bytes(const Plan& plan) {
  return states_in_a_batch * plan.code.lane_bytes + cache_line;
}

}  // namespace

Plan::Plan(const plugin::Task& task, Target target)
    : params(task.params<locum_reduce_params>()),
      takes_root(params.operation == LOCUM_REDUCE_STD),
      fusion(Fusion::of(task, target)),
      operands(params.operation >= LOCUM_REDUCE_DOT && !takes_root ? 2 : 1) {
  if (takes_root) params.operation = LOCUM_REDUCE_VAR;
  const locum_operand& x = fusion ? plugin::lead_of(task) : task.operand(1);
  code = code_for(target, params, fusion ? fusion->dtype() : x.dtype);
  const bool has_lines = fusion || params.count == 0;
  length = fusion || params.count != 0 ? params.count : x.shape[2];
  const std::optional<int> across = has_lines ? side_by_side(x, length) : std::nullopt;
  channel_axis = across.value_or(0);
  if (has_lines) {
    groups = x.shape[1 - channel_axis];
    channels = x.shape[channel_axis];
  }
  for (int i = 0; i < operands; ++i) {
    sources[i] = fusion ? Source(*fusion, channel_axis, code.stored)
                        : Source(task.operand(1 + i), params, channel_axis, code.stored, target);
  }
  if (across && channels > 0) take_channels_side_by_side();
  // Halving may read a vector past the last lane of several channels.
  group_pitch = round_up(lanes * tile_channels, widest_vector) + (across ? widest_vector : 0);
  const Index batch = std::min(states_in_a_batch / group_pitch,
                               LOCUM_REDUCE_SECTION / std::max<Index>(length * tile_channels, 1));
  tile_groups = std::max<Index>(1, std::min(batch, groups));
  word_bytes = (tile_groups * group_pitch + widest_vector) * code.lane_bytes;
}

void Plan::take_channels_side_by_side() {
  const Source& x = sources[0];
  const bool in_place = !x.converts() && x.strides().channel == 1;
  const Index widest = in_place ? panel_bytes / size_of(code.stored) : buffered_panel;
  tile_channels = divide_up(channels, divide_up(channels, widest));
  if (tile_channels < channels) tile_channels = round_up(tile_channels, widest_vector);
  lanes = 1;
  while (x.interleaves(channels) && lanes * channels < narrowest_row && 8 * lanes <= length) {
    lanes *= 2;
  }
  // Rows that are far apart may all fall in one set of the cache.
  if (lanes * tile_channels > buffered_panel) depth = 8;
}

Tile Plan::tile(Index index, Index first, Index count) const {
  const Index across = divide_up(channels, tile_channels);
  const Index down = divide_up(groups, tile_groups);
  // Tiles that follow one another are neighbours along the inner axis.
  const Index group = (channel_axis == 0 ? index % down : index / across) * tile_groups;
  const Index channel = (channel_axis == 0 ? index / down : index % across) * tile_channels;
  return {group,   std::min(tile_groups, groups - group),
          channel, std::min(tile_channels, channels - channel),
          first,   std::min(count, length - first)};
}

Index TileReducer::bytes_needed(const Plan& plan, Index length) {
  const auto leaves = static_cast<std::uint64_t>(length / (plan.lanes * plan.depth));
  const auto levels = 1 + static_cast<Index>(std::bit_width(leaves));
  return plan.operands * buffer_bytes(plan) + LOCUM_REDUCE_WORDS * batch_word_bytes(plan) +
         levels * plan.states_bytes();
}

TileReducer::TileReducer(const Plan& plan, std::byte* memory)
    : plan_(plan),
      buffers_{memory, memory + buffer_bytes(plan)},
      batch_{memory + plan.operands * buffer_bytes(plan), batch_word_bytes(plan)},
      levels_(batch_.data + LOCUM_REDUCE_WORDS * batch_.pitch) {
  const std::int32_t type = plan.sources[0].dtype();
  leaf_.index_step = plan.lanes;
  leaf_.operation = plan.params.operation;
  leaf_.skip_nan = plan.params.skip_nan != 0;
  leaf_.is_unsigned = type == LOCUM_U32 || type == LOCUM_U64;
}

void TileReducer::fold(const Tile& tile, States into) {
  tile_ = place_ = tile;
  leaf_.width = plan_.lanes * tile.channels;
  sections(tile.first, tile.length, into, 1);
}

// This and `blocks` are the tree of locum/tasks/reduce.h.
void TileReducer::sections(Index first, Index length, States into, int level) {
  if (length > LOCUM_REDUCE_SECTION) {
    const Index left = floor_power(length - 1);
    sections(first, left, into, level);
    sections(first + left, length - left, spare(level), level + 1);
    return plan_.merge(tile_, into, spare(level), left);
  }
  const Index lane_bytes = plan_.code.lane_bytes;
  for (Index i = fold_together(first, length, into); i < tile_.groups; ++i) {
    place_.group = tile_.group + i;
    blocks(first, length, into.after(i * plan_.group_pitch * lane_bytes), level);
  }
  for (Index half = plan_.lanes / 2; half > 0; half /= 2) {
    const Index width = half * tile_.channels;
    plan_.code.merge(into, into.after(width * lane_bytes),
                     {width, tile_.groups, plan_.group_pitch, half});
  }
}

// Groups of one leaf each need only one call, if each tail may overrun into the next group.
// Returns how many were folded so.
Index TileReducer::fold_together(Index first, Index length, States into) {
  if (tile_.groups == 1 || length > plan_.lanes * plan_.depth || length < plan_.lanes) return 0;
  place_.group = tile_.group;
  set_leaf_range(first, length);
  for (int i = 0; i < plan_.operands; ++i) {
    const Source& source = plan_.sources[i];
    const Index group_step = source.strides().group;
    if (!source.lies_in_rows(plan_.lanes, tile_.channels) ||
        group_step != length * source.strides().along) {
      return 0;
    }
    source.point(place_, plan_.lanes, leaf_.operands[i]);
    leaf_.operands[i].repeat_stride = group_step * size_of(plan_.code.stored);
  }
  leaf_.repeats = tile_.groups - 1;
  leaf_.repeat_pitch = plan_.group_pitch;
  plan_.code.leaf(leaf_, into);
  return leaf_.repeats;
}

void TileReducer::blocks(Index first, Index length, States into, int level) {
  if (length > plan_.lanes * plan_.depth) {
    if (fold_subtree(first, length, into)) return;
    const Index left = floor_power(length - 1);
    blocks(first, left, into, level);
    blocks(first + left, length - left, spare(level), level + 1);
    return plan_.code.merge(into, spare(level), {leaf_.width, 1, leaf_.width, left});
  }
  set_leaf_range(first, length);
  for (int i = 0; i < plan_.operands; ++i) {
    plan_.sources[i].fetch(place_, plan_.lanes, buffers_[i], leaf_.operands[i]);
  }
  plan_.code.leaf(leaf_, into);
}

// A call for each block would cost as much as its work. So a full subtree takes one call for its
// blocks, and one for each level above them. Returns false if this is no such subtree.
bool TileReducer::fold_subtree(Index first, Index length, States into) {
  const Index block = plan_.lanes * plan_.depth;
  const Index count = length / block;
  const Index pitch = round_up(leaf_.width, widest_vector);
  if (length != floor_power(length) || count < 4 || count * pitch > states_in_a_batch) return false;
  set_leaf_range(first, block);
  Tile whole = place_;
  whole.length = length;
  const bool distance = plan_.code.distance_leaf != nullptr &&
                        plan_.sources[0].point_at_distance(whole, plan_.lanes, leaf_.operands);
  for (int i = 0; !distance && i < plan_.operands; ++i) {
    const Source& source = plan_.sources[i];
    if (!source.lies_in_rows(plan_.lanes, tile_.channels)) return false;
    source.point(place_, plan_.lanes, leaf_.operands[i]);
  }
  for (Leaf::Operand& operand : leaf_.operands)
    operand.repeat_stride = plan_.depth * operand.stride;
  leaf_.repeats = count;
  leaf_.repeat_pitch = pitch;
  (distance ? plan_.code.distance_leaf : plan_.code.leaf)(leaf_, batch_);
  const Index lane_bytes = plan_.code.lane_bytes;
  for (Index step = 1; step < count; step *= 2) {
    plan_.code.merge(batch_, batch_.after(step * pitch * lane_bytes),
                     {leaf_.width, count / (2 * step), 2 * step * pitch, step * block});
  }
  for (int word = 0; word < LOCUM_REDUCE_WORDS; ++word) {
    std::memcpy(into.word<std::byte>(word), batch_.word<std::byte>(word),
                static_cast<std::size_t>(pitch * lane_bytes));
  }
  return true;
}

void TileReducer::set_leaf_range(Index first, Index length) {
  place_.first = first;
  place_.length = length;
  leaf_.repeats = 1;
  leaf_.rows = length >> std::countr_zero(static_cast<std::uint64_t>(plan_.lanes));
  leaf_.tail_width = (length & (plan_.lanes - 1)) * tile_.channels;
}

}  // namespace locum::cpu::reduction
