// A thin sweep gives each window a first best, and a sample of cores then shows which strips the
// screen would finish sooner. docs/screening.md has the method.
#include "matrix_profile/screening.hpp"

#include <cmath>
#include <numeric>

#include "internal/forecast.hpp"
#include "internal/program_parts.hpp"
#include "matrix_profile/backwards.hpp"
#include "matrix_profile/programs.hpp"
#include "matrix_profile/screen_costs.hpp"
#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {
namespace {

using detail::Forecast;

/// The first bests come from one part in this many of the cells, in squares with these sides.
constexpr std::int64_t seed_parts = 64;
constexpr std::int64_t least_seed_side = 1024;
constexpr std::int64_t most_seed_windows = 16;  ///< Or four times the least side, if that is more.
constexpr double seeds_share = 0.03;
/// Past this, the first sweep costs too much, and leaves the last rank too far to rule much out.
constexpr std::int64_t most_seeded_ranks = 16;

/// Below this, the first sweep and the sample would cost more than a tenth of a plain sweep.
bool is_large(const Block& block, std::int64_t window) {
  return block.batch == 1 && block.cells() >= 2e8 &&
         std::min(block.rows, block.columns) >= std::max<std::int64_t>(16384, 48 * window);
}

/// Part of a block, by its own rows and columns.
Block part_of(const Block& block, std::int64_t row, std::int64_t rows, std::int64_t column,
              std::int64_t columns) {
  return {block.row + row,
          rows,
          block.column + column,
          columns,
          block.min_diagonal + row - column,
          1,
          0,
          block.slot};
}

/// Each member of a batch, as a block.
void add_members(Block block, std::vector<Block>& all) {
  for (std::int64_t left = std::exchange(block.batch, 1); left > 0; --left) {
    all.push_back(block);
    block.row += block.period;
    block.column += block.period;
  }
}

double cells_in(const std::vector<Block>& blocks) {
  double cells = 0;
  for (const Block& block : blocks) {
    if (const Block trimmed = block.trimmed(); trimmed.rows > 0) cells += trimmed.cells();
  }
  return cells;
}

/// A sweep under another program: a helper, or one that is timed apart.
class OtherSweep final : public PlainPairs {
 public:
  OtherSweep(const Pairs& pairs, std::int64_t ranks, bool helper, std::string_view part = {},
             double least_cells = 0)
      : PlainPairs(pairs.series(Axis::rows), pairs.series(Axis::columns)),
        program_(pairs.program(ranks)),
        least_cells_(least_cells) {
    program_.key = detail::key_of_part(program_.key, part);
    program_.helper = helper;
  }
  const Program& program(std::int64_t) const override { return program_; }
  double least_cells() const override { return least_cells_; }

 private:
  Program program_;
  double least_cells_;
};

/// Consecutive windows of a block's side, which are all to be screened, or none.
struct Strip {
  std::int64_t first;
  std::int64_t count;
  bool screened;
};

class Screening {
 public:
  Screening(Job& job, const PlainPairs& pairs, Nearest& of_rows, Nearest* of_columns, double cells)
      : job_(job),
        pairs_(pairs),
        of_rows_(of_rows),
        of_columns_(of_columns),
        cells_(cells),
        helper_(pairs, of_rows.ranks, true) {}

  /// Whether some device can screen, and no device that can only sweep comes before it.
  bool find_devices(bool large) {
    sweep_ = forecast_sweep(pairs_);
    if (sweep_.found && !large) return false;
    screen_ = detail::forecast(job_, screen_program(), work(screen_operations));
    // A GPU's guess is of its peak, and a timed task includes its wait behind another.
    if (!sweep_.on_host && !screen_.measured) sweep_.seconds *= sweep_.measured ? 0.4 : 2;
    model_ = {pairs_.window(), of_rows_.ranks, screen_.on_host,
              screen_.variant == LOCUM_MP_SCREEN_IN_HALVES};
    shape_ = model_.usual_shape();
    cost_ = model_.cost(shape_, 1, 0);
    return screen_.found && (!sweep_.found || screen_.passed_over <= sweep_.passed_over);
  }

  bool is_needed() const { return !sweep_.found; }
  bool could_pay(const Block& block) const {
    // A GPU's shorter jobs are mostly fixed costs, which say nothing of its rates.
    if (!is_needed() && !sweep_.on_host && !on_matrix_units() && sweep_.seconds < 0.2) return false;
    // These are for a series that suits the screen.
    const double survivors = model_.in_halves ? 0.0005 : 0.005;
    const double measured = model_.in_halves ? model_.improvements(block.columns) : 0;
    const double price = sweep_cost();
    return std::ranges::any_of(model_.shapes(), [&](ScreenShape shape) {
      return model_.cost(shape, survivors, measured) < 0.5 * price;
    });
  }

  void run_sampled(const Block& block) {
    choose(block, seed(block));
    run({block}, seeds_share);
  }

  void run(const std::vector<Block>& blocks, double done) {
    std::optional<ScreenPairs> screens;
    std::vector<Block> screened;
    std::vector<Block> swept;
    if (is_needed() || std::ranges::count(worth_[0], true) > 0) {
      screens.emplace(pairs_.series(Axis::rows), pairs_.series(Axis::columns), shape_,
                      2 * cost_ * directions());
      for (const Block& block : blocks) divide(*screens, block, screened, swept);
    }
    if (!is_needed() && !pays_to_divide(screened, swept)) {
      screened.clear();
      swept = blocks;
    }
    // The report names the device of the last stage, so the larger goes last.
    const double share = is_needed() ? 1 : cells_in(screened) / cells_;
    const PlainPairs& sweeps = is_needed() ? helper_ : pairs_;
    if (share > 0.5) {
      if (!swept.empty()) done = run_stage(sweeps, swept, "sweep", done, 1 - share);
      run_stage(*screens, screened, "screen", done, 1);
    } else {
      if (!screened.empty()) done = run_stage(*screens, screened, "screen", done, share);
      const detail::JobPart rest(job_, done, 1 - done);
      if (sweep_backwards(job_, pairs_, swept, of_rows_, of_columns_)) return;
      run_stage(sweeps, swept, "sweep", 0, 1);
    }
  }

 private:
  static constexpr double screen_operations = 6;  ///< For a cell, where it does well.

  double directions() const { return of_columns_ != nullptr ? 2 : 1; }
  double windows() const {
    return static_cast<double>(pairs_.series(Axis::rows).windows() +
                               pairs_.series(Axis::columns).windows());
  }
  Work work(double per_cell) const { return {per_cell * cells_, 48 * windows()}; }
  Forecast forecast_sweep(const Pairs& pairs) const {
    return detail::forecast(job_, pairs.program(of_rows_.ranks),
                            work(pairs_.operations_per_cell()));
  }
  bool share_a_device() const { return sweep_.found && sweep_.device == screen_.device; }
  /// Whether the sweep and the screen would both run on one GPU's matrix units.
  bool on_matrix_units() const {
    return share_a_device() && model_.in_halves && sweep_.variant == screen_.variant;
  }

  /// In the model's unit. On the CPU and on matrix units, the ratio of the two speeds is known.
  double sweep_cost() const {
    if (is_needed()) return 3 * model_.cost(model_.usual_shape(), 1, 0);
    if (sweep_.on_host && screen_.on_host) {
      return (pairs_.metric().type == DType::f32 ? 5 : 8) / directions();
    }
    if (on_matrix_units()) return sweep_cost_on_matrix_units(pairs_, cells_) / directions();
    // The host prepares and sends each window a second time.
    const double overhead = 3e-3 + 2e-8 * windows();
    return screen_operations / 2 * (sweep_.seconds - overhead) / screen_.seconds / directions();
  }

  /// As many as could be swept while a task fills the device, and drains from it. A slower
  /// partner would take seconds over them.
  double cells_to_fill() const { return on_matrix_units() && !sweep_.shared ? 1e10 : 0; }

  /// Each block is a task at least.
  bool pays_to_divide(const std::vector<Block>& screened, const std::vector<Block>& swept) const {
    if (screened.empty()) return false;
    const double saved = cells_in(screened) * (1 - cost_ / sweep_cost());
    return saved > cells_to_fill() * (static_cast<double>(screened.size() + swept.size()) - 1);
  }

  /// Runs a stage that is `share` of what is left of the job. Returns how much is then done.
  double run_stage(const Pairs& pairs, const std::vector<Block>& blocks, std::string_view name,
                   double done, double share) {
    const detail::JobPart part(job_, done, (1 - done) * share);
    SweepStage stage(pairs, blocks, of_rows_, of_columns_);
    job_.run(stage, {name});
    return done + (1 - done) * share;
  }

  /// Sweeps squares along diagonals that pass every window. Returns their side.
  std::int64_t seed(const Block& block) {
    const std::int64_t shorter = std::min(block.rows, block.columns);
    const double affordable =
        share_a_device() || is_needed() ? 1 : screen_.seconds / sweep_.seconds;
    const std::int64_t wanted =
        is_needed() ? 0 : std::llround(std::min(affordable, 1.0) * static_cast<double>(shorter));
    const std::int64_t most = std::max((on_matrix_units() ? 32 : 4) * least_seed_side,
                                       most_seed_windows * pairs_.window());
    const std::int64_t count = shorter / std::clamp(wanted / seed_parts, least_seed_side, most);
    const std::int64_t side = shorter / count;
    const std::int64_t longer =
        of_columns_ != nullptr ? std::max(block.rows, block.columns) : block.rows;
    std::vector<Block> squares;
    for (std::int64_t at = 0; at < longer; at += shorter) {
      const std::int64_t start = std::min(at, longer - shorter);
      Block batch = block.rows > shorter ? part_of(block, start, side, 0, side)
                                         : part_of(block, 0, side, start, side);
      batch.batch = count;
      batch.period = side;
      squares.push_back(batch);
    }
    of_rows_.revisited = true;
    if (of_columns_ != nullptr) of_columns_->revisited = true;
    const bool apart = is_needed() || sweep_.passed_over > screen_.passed_over;
    const OtherSweep seeds(pairs_, of_rows_.ranks, apart, "seeds", 3 * cells_to_fill());
    run_stage(seeds, squares, "sweep", 0, seeds_share);
    // Squares are up to this much slower a cell, but still show up a GPU with slow doubles.
    const double slower = model_.in_halves ? 32 : 8;
    if (!apart && !sweep_.measured && !sweep_.on_host) {
      sweep_.seconds = std::max(sweep_.seconds, forecast_sweep(seeds).seconds / slower);
    }
    return side;
  }

  std::vector<StripCosts> costs_of(Axis axis, const Block& block, std::int64_t seed_side) const {
    const Stretch rows{pairs_.series(Axis::rows), block.row, block.rows};
    const Stretch columns{pairs_.series(Axis::columns), block.column, block.columns};
    const bool one_series = of_columns_ != nullptr && &rows.series == &columns.series;
    const auto last_gap = [](const Nearest& nearest, std::int64_t index) {
      return double{nearest.get(index, nearest.ranks - 1).gap};
    };
    // At the edge of a square, a window has met few earlier windows, or few later ones.
    const auto gap = [&](std::int64_t i) {
      const double seeded = one_series ? std::min(last_gap(of_rows_, i), last_gap(*of_columns_, i))
                            : axis == Axis::rows ? last_gap(of_rows_, block.slot + i)
                                                 : last_gap(*of_columns_, i);
      return model_.likely_gap(seeded, seed_side, block.columns);
    };
    return axis == Axis::rows ? sample_costs(model_, rows, columns, gap)
                              : sample_costs(model_, columns, rows, gap);
  }

  /// Finds the cheapest shape, and the strips that are worth screening with it.
  void choose(const Block& block, std::int64_t seed_side) {
    const bool alike = &pairs_.series(Axis::rows) == &pairs_.series(Axis::columns) &&
                       block.rows == block.columns && block.column - block.row < block.rows / 64;
    std::array<std::vector<StripCosts>, 2> costs{costs_of(Axis::rows, block, seed_side)};
    costs[1] =
        of_columns_ == nullptr || alike ? costs[0] : costs_of(Axis::columns, block, seed_side);
    const double price = sweep_cost();
    const std::vector<ScreenShape> shapes = model_.shapes();
    std::vector<double> totals(shapes.size());
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      for (const auto& side : costs) {
        for (const double cost : side[k]) totals[k] += std::min(cost, price);
      }
    }
    const auto best = static_cast<std::size_t>(std::ranges::min_element(totals) - totals.begin());
    shape_ = shapes[best];
    choose_strips({costs[0][best], costs[1][best]}, price);
  }

  void choose_strips(const std::array<StripCosts, 2>& costs, double price) {
    double whole = 0;
    for (const StripCosts& side : costs) whole += std::reduce(side.begin(), side.end());
    // Where tasks are dear, a few hard strips are not worth setting apart.
    const bool all = cells_to_fill() > 0 && whole / (2 * strip_count) < 0.8 * price;
    double sum = 0;
    double count = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t strip = 0; strip < strip_count; ++strip) {
        const double cost = costs[side][strip];
        worth_[side][strip] = all || cost < 0.9 * price;
        sum += worth_[side][strip] ? cost : 0;
        count += worth_[side][strip] ? 1 : 0;
      }
    }
    if (count > 0) cost_ = sum / count;
    // Only a cell whose two strips are both worth it gains, and dividing a block has its own cost.
    const double gain = std::pow(count / (2 * strip_count), directions()) * (1 - cost_ / price);
    if (gain < 0.2 && !is_needed()) worth_[0].fill(false);
    if (of_columns_ == nullptr) worth_[1].fill(true);
  }

  /// Windows that do not fit the screen's floats are swept too, with those near them.
  std::vector<Strip> strips_of(const ScreenPairs& screens, Axis axis, const Block& block) const {
    constexpr std::int64_t pieces = 4 * strip_count;
    const std::int64_t start = axis == Axis::rows ? block.row : block.column;
    const std::int64_t length = axis == Axis::rows ? block.rows : block.columns;
    std::vector<Strip> strips;
    for (std::int64_t piece = 0; piece < pieces; ++piece) {
      const std::int64_t first = piece * length / pieces;
      const std::int64_t end = (piece + 1) * length / pieces;
      if (first == end) continue;
      const bool screened = worth_[axis == Axis::rows ? 0 : 1][piece * strip_count / pieces] &&
                            screens.tables(axis).fit(start + first, start + end);
      if (strips.empty() || strips.back().screened != screened)
        strips.push_back({first, 0, screened});
      strips.back().count += end - first;
    }
    return strips;
  }

  void divide(const ScreenPairs& screens, const Block& block, std::vector<Block>& screened,
              std::vector<Block>& swept) const {
    const std::vector<Strip> across = strips_of(screens, Axis::columns, block);
    for (const Strip& rows : strips_of(screens, Axis::rows, block)) {
      for (const Strip& columns : across) {
        const Block part = part_of(block, rows.first, rows.count, columns.first, columns.count);
        if (part.trimmed().rows > 0)
          (rows.screened && columns.screened ? screened : swept).push_back(part);
      }
    }
  }

  Job& job_;
  const PlainPairs& pairs_;
  Nearest& of_rows_;
  Nearest* of_columns_;
  double cells_;
  OtherSweep helper_;  ///< It goes to the CPU, even when strict.
  Forecast sweep_{};
  Forecast screen_{};
  ScreenModel model_{};
  ScreenShape shape_{};
  double cost_ = 0;  ///< Of the cells that are screened.
  /// For the rows' strips, and the columns'.
  std::array<std::array<bool, strip_count>, 2> worth_{
      {{true, true, true, true, true, true, true, true},
       {true, true, true, true, true, true, true, true}}};
};

}  // namespace

bool try_screening(Job& job, const PlainPairs& pairs, const std::vector<Block>& blocks,
                   Nearest& of_rows, Nearest* of_columns) {
  const std::int64_t window = pairs.window();
  if (pairs.metric().raw || window > LOCUM_MP_LONGEST_SCREENED) return false;
  const bool large = blocks.size() == 1 && blocks[0].trimmed().rows > 0 &&
                     is_large(blocks[0].trimmed(), window) && of_rows.ranks <= most_seeded_ranks;
  // Otherwise the CPU can always sweep.
  const bool may_be_needed = pairs.metric().type == DType::f64 && detail::is_strict(job);
  if (!large && !may_be_needed) return false;

  Screening screening(job, pairs, of_rows, of_columns, cells_in(blocks));
  if (!screening.find_devices(large)) return false;
  if (large && screening.could_pay(blocks[0].trimmed())) {
    screening.run_sampled(blocks[0].trimmed());
    return true;
  }
  if (!screening.is_needed()) return false;
  std::vector<Block> members;
  for (const Block& block : blocks) add_members(block, members);
  screening.run(members, 0);
  return true;
}

}  // namespace locum::mp
