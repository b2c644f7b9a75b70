// Checks the form of all a sweep's results, and recomputes a few.
#include "matrix_profile/sweep_check.hpp"

#include <cmath>

#include "locum/text.hpp"
#include "matrix_profile/steps.hpp"
#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {
namespace {

using detail::concat;

class SideCheck {
 public:
  SideCheck(const Pairs& pairs, const Block& block, const SweptSide& side, std::uint64_t seed)
      : pairs_(pairs),
        block_(block),
        side_(side),
        rows_(side.axis == Axis::rows),
        count_(rows_ ? block.row_span() : block.column_span()),
        our_first_(rows_ ? block.row : block.column),
        their_first_(rows_ ? block.column : block.row),
        random_(seed) {}

  std::int64_t any_line() { return random_.below(count_); }

  Fault check_form(detail::ThreadTeam& team) const {
    std::atomic<std::int64_t> wrong = -1;
    const std::int64_t depth = pairs_.layers() * side_.ranks;
    team.share(count_, least_windows / depth + 1, [&](std::int64_t first, std::int64_t lines) {
      for (std::int64_t run = 0; run < depth; ++run) {
        const bool follows = run % side_.ranks > 0;
        for (std::int64_t line = first; line < first + lines; ++line) {
          const std::int64_t at = run * count_ + line;
          if (side_.returned[at] == side_.sent[at]) continue;
          if (!could_improve(line, at) || (follows && !is_in_order(at))) wrong = line;
        }
      }
    });
    return wrong < 0 ? Fault() : concat(name(wrong), " has an impossible neighbour");
  }

  /// Checks the gaps of one layer's neighbours, and tries rivals against every layer's.
  Fault check_line(std::int64_t line, int rivals) {
    const auto [begin, end] = cells_of(line);
    if (begin >= end || !pairs_.swept(side_.axis, our_first_ + line)) return std::nullopt;
    const Pairs::Windows ours = pairs_.windows_at(side_.axis, our_first_ + line);
    const std::int64_t layer = random_.below(pairs_.layers());
    Fault fault = check_claims(ours, layer, line);
    for (int tried = 0; tried < rivals && !fault; ++tried) {
      // The next line's neighbour is the likeliest to be ours too.
      const std::int64_t rival = tried == 0 && line + 1 < count_
                                     ? std::int64_t{index_of(best(layer, 0, line + 1))} - 1
                                     : begin + random_.below(end - begin);
      if (rival >= begin && rival < end && they_sweep(rival))
        fault = check_rival(ours, line, rival);
    }
    return fault;
  }

 private:
  std::uint64_t best(std::int64_t layer, std::int64_t rank, std::int64_t line) const {
    return side_.returned[(layer * side_.ranks + rank) * count_ + line];
  }

  /// The rank at which a line has this neighbour, or else the number of ranks.
  std::int64_t rank_of(std::int64_t other, std::int64_t layer, std::int64_t line) const {
    std::int64_t rank = 0;
    while (rank < side_.ranks && index_of(best(layer, rank, line)) != other) ++rank;
    return rank;
  }

  Fault check_claims(const Pairs::Windows& ours, std::int64_t layer, std::int64_t line) const {
    for (std::int64_t rank = 0; rank < side_.ranks; ++rank) {
      const std::uint32_t index = index_of(best(layer, rank, line));
      if (index == LOCUM_MP_NONE) break;
      if (rank_of(index, layer, line) != rank) return concat(name(line), " has a neighbour twice");
      const double claimed = pairs_.decode(gap_of(best(layer, rank, line)));
      const Gap gap = gaps_to(ours, index)[layer];
      if (!(std::abs(gap.value - claimed) <= gap.allowed)) {
        return concat(name(line), " has the gap ", claimed, " where it is ", gap.value);
      }
    }
    return std::nullopt;
  }

  Fault check_rival(const Pairs::Windows& ours, std::int64_t line, std::int64_t rival) const {
    const std::vector<Gap> gaps = gaps_to(ours, rival);
    for (std::int64_t layer = 0; layer < pairs_.layers(); ++layer) {
      const double last = pairs_.decode(gap_of(best(layer, side_.ranks - 1, line)));
      if (gaps[layer].value + gaps[layer].allowed < last &&
          rank_of(rival, layer, line) == side_.ranks) {
        return concat(name(line), " missed a nearer window");
      }
    }
    return std::nullopt;
  }

  bool could_improve(std::int64_t line, std::int64_t at) const {
    const auto [begin, end] = cells_of(line);
    const std::int64_t index = index_of(side_.returned[at]);
    return side_.returned[at] < side_.sent[at] && index >= begin && index < end &&
           pairs_.swept(side_.axis, our_first_ + line) && they_sweep(index);
  }

  /// Whether a best that has changed can follow that of the rank above.
  bool is_in_order(std::int64_t at) const {
    const std::uint64_t above = side_.returned[at - count_];
    const std::uint64_t ours = side_.returned[at];
    return index_of(above) != LOCUM_MP_NONE && index_of(above) != index_of(ours) &&
           above >> 32 <= ours >> 32;
  }

  bool they_sweep(std::int64_t other) const {
    return pairs_.swept(across(side_.axis), their_first_ + other);
  }

  /// The other side's windows that the task pairs with this one.
  std::pair<std::int64_t, std::int64_t> cells_of(std::int64_t line) const {
    const std::int64_t base = block_.batch == 1 ? 0 : line - line % block_.period;
    if (line - base >= (rows_ ? block_.rows : block_.columns)) return {0, 0};
    if (rows_) return {std::max(base, line + block_.min_diagonal), base + block_.columns};
    return {base, std::min(base + block_.rows, line - block_.min_diagonal + 1)};
  }

  std::vector<Gap> gaps_to(const Pairs::Windows& ours, std::int64_t other) const {
    return pairs_.gaps(ours, pairs_.windows_at(across(side_.axis), their_first_ + other));
  }

  std::string name(std::int64_t line) const { return concat(rows_ ? "row " : "column ", line); }

  const Pairs& pairs_;
  const Block& block_;
  const SweptSide& side_;
  bool rows_;
  std::int64_t count_;
  std::int64_t our_first_;
  std::int64_t their_first_;
  detail::Random random_;
};

}  // namespace

Fault check_sweep(const Pairs& pairs, const Block& block, const SweptSide& side,
                  const Sample& sample, detail::ThreadTeam& team) {
  constexpr int rivals = 3;
  SideCheck check(pairs, block, side, sample.seed);
  Fault fault = check.check_form(team);
  for (const std::int64_t line : side.probes) {
    if (!fault) fault = check.check_line(line, rivals);
  }
  // Each side has half the effort.
  const std::int64_t per_sample = pairs.metric().p == 2 ? 8 : 40;
  const auto line_cost = static_cast<double>((rivals + 1 + side.ranks) * pairs.layers() *
                                             (100 + per_sample * pairs.window()));
  const int lines = static_cast<int>(std::min(sample.effort / 2 / line_cost, 1000.0));
  for (int done = 0; done < lines && !fault; ++done) {
    fault = check.check_line(check.any_line(), rivals);
  }
  return fault;
}

}  // namespace locum::mp
