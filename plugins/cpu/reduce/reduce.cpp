// Shares a reduction's tiles among threads.
#include <atomic>

#include "reduce/overflow.hpp"
#include "reduce/results.hpp"

namespace locum::cpu {
namespace reduction {
namespace {

// A turn is the work that a thread takes at once. A long one wastes less of what it prefetches, and
// a short one lets the threads finish together.
constexpr Index shortest_turn_bytes = Index{512} << 10;
constexpr Index longest_turn_bytes = Index{16} << 20;
constexpr Index turns_for_each_thread = 16;

/// Equal blocks of uninitialised memory, each on its own cache lines.
class ScratchBlocks {
 public:
  ScratchBlocks(Index count, Index bytes)
      : each_(divide_up(bytes, sizeof(CacheLine))),
        lines_(count == 0 ? nullptr : new CacheLine[static_cast<std::size_t>(count * each_)]) {}

  std::byte* operator[](Index i) const { return lines_.get()[i * each_].bytes; }

 private:
  struct alignas(64) CacheLine {
    std::byte bytes[64];
  };

  Index each_;
  std::unique_ptr<CacheLine[]> lines_;
};

/// A unit is a tile's share of one piece. If those are too few for the threads, each is cut into
/// parts, whose states are merged at the end.
class Schedule {
 public:
  Schedule(const Plan& plan, Index threads)
      : plan_(plan),
        span_(plan.params.span == 0 ? LOCUM_REDUCE_MOST : plan.params.span),
        tiles_(plan.tile_count()),
        units_(tiles_ * std::max<Index>(1, divide_up(plan.length, span_))),
        part_length_(span_) {
    const Index longest = std::clamp<Index>(plan.length, 1, span_);
    const Index position_bytes = plan.tile_groups * plan.tile_channels * size_of(plan.code.stored);
    const Index shortest =
        std::max(plan.params.tree != 0 ? Index{LOCUM_REDUCE_SECTION} : 16 * plan.depth,
                 shortest_turn_bytes / position_bytes);
    while (threads > 1 && longest > shortest && part_length_ / 2 >= shortest &&
           units_ * parts_ < turns_for_each_thread * threads) {
      part_length_ /= 2;
      parts_ = divide_up(longest, part_length_);
    }
    const Index bytes = std::min(longest, part_length_) * position_bytes;
    in_a_turn_ =
        std::clamp(units_ * parts_ / (turns_for_each_thread * threads),
                   divide_up(shortest_turn_bytes, bytes), divide_up(longest_turn_bytes, bytes));
  }

  void run(const Call& call) const {
    const Index turns = divide_up(units_ * parts_, in_a_turn_);
    const Index workers = std::min<Index>(call.pool.threads(), turns);
    const ScratchBlocks memory(
        workers, TileReducer::bytes_needed(plan_, std::min(plan_.length, part_length_)));
    const ScratchBlocks kept(parts_ == 1 ? 0 : units_ * parts_, plan_.states_bytes());
    const locum_operand& out = call.task.operand(0);
    if (turns == 1) {
      take_turn(0, TileReducer(plan_, memory[0]), kept, out);
    } else {
      std::vector<Plan> own;
      own.reserve(plan_.fusion ? static_cast<std::size_t>(workers) : 0);
      while (plan_.fusion && std::ssize(own) < workers) own.emplace_back(call.task, call.target);
      std::vector<std::atomic<bool>> lent(static_cast<std::size_t>(workers));
      call.pool.for_each(turns, call.control, [&](Index turn) {
        Index slot = turn % workers;
        while (lent[slot].exchange(true)) slot = (slot + 1) % workers;
        take_turn(turn, TileReducer(own.empty() ? plan_ : own[slot], memory[slot]), kept, out);
        lent[slot] = false;
      });
    }
    for (Index unit = 0; parts_ > 1 && unit < units_; ++unit) merge_parts(unit, kept, out);
  }

 private:
  /// Its length is not positive if the part lies past the end of the lines.
  Tile tile_of(Index unit, Index part) const {
    return plan_.tile(unit % tiles_, unit / tiles_ * span_ + part * part_length_, part_length_);
  }

  // Reading the flag costs as much as a small tile, so a turn that overflowed is taken again.
  void take_turn(Index turn, TileReducer reducer, const ScratchBlocks& kept,
                 const locum_operand& out) const {
    fold_tiles(turn, reducer, kept, false, out);
    if (!take_overflow_flag(plan_)) return;
    if (parts_ > 1) {
      a_part_overflowed_ = true;
      return;
    }
    fold_tiles(turn, reducer, kept, true, out);
    take_overflow_flag(plan_);
  }

  void fold_tiles(Index turn, TileReducer& reducer, const ScratchBlocks& kept, bool overflowed,
                  const locum_operand& out) const {
    const Index end = std::min((turn + 1) * in_a_turn_, units_ * parts_);
    for (Index i = turn * in_a_turn_; i < end; ++i) {
      const Tile tile = tile_of(i / parts_, i % parts_);
      if (parts_ == 1) {
        reducer.fold(tile, reducer.own_states());
        write_results(reducer.plan(), tile, reducer.own_states(), overflowed, out);
      } else if (tile.length > 0) {
        reducer.fold(tile, plan_.states_at(kept[i]));
      }
    }
  }

  void merge_parts(Index unit, const ScratchBlocks& kept, const locum_operand& out) const {
    const auto states = [&](Index part) { return plan_.states_at(kept[unit * parts_ + part]); };
    const Tile tile = plan_.tile(unit % tiles_, unit / tiles_ * span_, span_);
    const Index parts = divide_up(tile.length, part_length_);
    for (Index step = 1; step < parts; step *= 2) {
      for (Index part = 0; part + step < parts; part += 2 * step) {
        plan_.merge(tile, states(part), states(part + step), step * part_length_);
      }
    }
    write_results(plan_, tile, states(0), take_overflow_flag(plan_) || a_part_overflowed_, out);
  }

  const Plan& plan_;
  Index span_;
  Index tiles_;
  Index units_;
  Index part_length_;  ///< A power of two, so that parts are subtrees.
  Index parts_ = 1;
  Index in_a_turn_ = 1;
  mutable std::atomic<bool> a_part_overflowed_ = false;
};

void run(const Call& call) {
  const Plan plan(call.task, call.target);
  if (plan.tile_count() > 0) Schedule(plan, call.pool.threads()).run(call);
}

std::uint32_t flags(std::string_view program) {
  constexpr std::array<std::string_view, 6> folds{"sum",     "prod",    "extreme",
                                                  "moments", "squares", "dot"};
  if (std::ranges::count(folds, program.substr(0, program.find('/'))) == 0)
    unknown_program(program);
  return LOCUM_VARIANT_IN_PLACE;
}

}  // namespace
}  // namespace reduction

const Kernel reduce{LOCUM_REDUCE_KERNEL, reduction::flags, reduction::run};
const Kernel reduce2{LOCUM_REDUCE2_KERNEL, reduction::flags, reduction::run};

}  // namespace locum::cpu
