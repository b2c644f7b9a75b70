// Unpacks a screen, and shares its tiles among threads.
#include "matrix_profile/screen.hpp"

#include <numeric>
#include <utility>

namespace locum::cpu {
namespace mp {
namespace {

Screen::Side screen_side(const plugin::Task& task, int first, std::int64_t ranks) {
  const auto table_at = [&](int operand) {
    return Table<const float>{task.data<const float>(operand), task.operand(operand).strides[0]};
  };
  const int best = first + LOCUM_MP_SCREEN_BEST_AT;
  const std::int64_t count = task.operand(first + LOCUM_MP_SCREEN_WINDOWS_AT).shape[1];
  return {
      table_at(first + LOCUM_MP_SAMPLES_AT), table_at(first + LOCUM_MP_SCREEN_WINDOWS_AT),
      best < task.operand_count() ? task.data<std::uint64_t>(best) + (ranks - 1) * count : nullptr,
      count};
}

std::int64_t pieces_in(std::int64_t length, std::int64_t piece) {
  return (length + piece - 1) / piece;
}

Range piece_of(std::int64_t length, std::int64_t piece, std::int64_t index) {
  return {index * piece, std::min(length, (index + 1) * piece)};
}

/// Calls `function` with `piece` groups of runs at a time.
void for_run_pieces(const Call& call, Screen& screen, std::int64_t piece,
                    void (*function)(Target, Screen&, Range)) {
  const std::int64_t runs = std::ssize(screen.runs) - spare_runs;
  call.pool.for_each(pieces_in(runs, piece * spare_runs), call.control, [&](std::int64_t i) {
    function(call.target, screen, piece_of(runs, piece * spare_runs, i));
  });
}

void set_runs(const Call& call, Screen& screen, std::vector<Screen::Run> runs) {
  screen.cuts.clear();
  for (std::int64_t segment = 1, begin = 0; segment <= screen.segments; ++segment) {
    const std::int64_t end = segment * screen.core_length() / screen.segments;
    screen.cuts.push_back({end, 1 / std::sqrt(static_cast<float>(end - begin))});
    begin = end;
  }
  screen.runs = std::move(runs);
  screen.runs.resize(screen.runs.size() + spare_runs, {screen.rows.count + screen.run});
  screen.coefficients.resize(screen.runs.size() * static_cast<std::size_t>(screen.depth()));
  for_run_pieces(call, screen, 10, describe_runs);
}

/// Takes out the runs that so many cores survive that two of half the length would be quicker, and
/// returns those halves.
std::vector<Screen::Run> halve_crowded_runs(const Call& call, Screen& screen) {
  for_run_pieces(call, screen, 60, sample_runs);
  const std::int64_t depth = screen.depth();
  const std::int64_t most = sampled_cores * depth / (screen.window + 18 * screen.run);
  std::vector<Screen::Run> halves;
  std::int64_t kept = 0;
  for (std::int64_t index = 0; index < std::ssize(screen.runs); ++index) {
    const std::int64_t first = screen.runs[index].first;
    if (screen.runs[index].survivors > most) {
      halves.push_back({first});
      if (first + screen.run / 2 < screen.rows.count) halves.push_back({first + screen.run / 2});
    } else if (kept++ < index) {
      screen.runs[kept - 1] = screen.runs[index];
      std::copy_n(&screen.coefficients[index * depth], depth,
                  &screen.coefficients[(kept - 1) * depth]);
    }
  }
  screen.runs.erase(screen.runs.begin() + kept, screen.runs.end());
  return halves;
}

void screen_tiles(const Call& call, Screen& screen) {
  const std::int64_t runs = std::ssize(screen.runs) - spare_runs;
  if (runs == 0) return;
  // A tile's coefficients stay in the second-level cache, and its runs repay their making.
  const std::int64_t cores = screen.columns.count + screen.run - 1;
  const std::int64_t width = screen.depth() > 32 ? 1024 : 2048;
  const std::int64_t across = pieces_in(cores, width);
  const std::int64_t wanted = pieces_in(std::int64_t{6} * call.pool.threads(), across);
  const std::int64_t down = std::max(pieces_in(runs, 4096), std::min(wanted, pieces_in(runs, 128)));
  const std::int64_t height = pieces_in(pieces_in(runs, down), spare_runs) * spare_runs;
  // Tiles go in a scattered order, so that a drifting series does not improve every row each time.
  std::int64_t stride = across * 5 / 8 + 1;
  while (std::gcd(stride, across) != 1) ++stride;
  call.pool.for_each(across * pieces_in(runs, height), call.control, [&](std::int64_t i) {
    screen_tile(call.target, screen, piece_of(runs, height, i / across),
                piece_of(cores, width, i * stride % across));
  });
}

/// Runs start as long as they can be, and are halved down to half the advised length.
void screen_rows(const Call& call, Screen screen) {
  screen.ceilings.resize(static_cast<std::size_t>(screen.rows.count));
  screen.likeliest.resize(screen.ceilings.size(),
                          Screen::packed({std::numeric_limits<float>::infinity(), 0}));
  const std::int64_t advised = screen.run;
  const std::int64_t longest = std::min(
      {screen.window / 4, screen.window + 1 - screen.segments, std::int64_t{LOCUM_MP_LONGEST_RUN}});
  while (2 * screen.run <= longest) screen.run *= 2;
  std::vector<Screen::Run> runs;
  for (std::int64_t first = 0; first < screen.rows.count; first += screen.run)
    runs.push_back({first});
  for (; !runs.empty(); screen.run /= 2) {
    set_runs(call, screen, std::exchange(runs, {}));
    if (screen.run >= advised && screen.run % 2 == 0) runs = halve_crowded_runs(call, screen);
    screen_tiles(call, screen);
  }
  const std::int64_t piece = (1 << 20) / screen.window;
  call.pool.for_each(pieces_in(screen.rows.count, piece), call.control, [&](std::int64_t i) {
    measure_likeliest(call.target, screen, piece_of(screen.rows.count, piece, i));
  });
}

void run_screen(const Call& call) {
  const auto params = call.task.params<locum_mp_screen_params>();
  const locum_mp_params& block = params.block;
  const std::int64_t ranks = call.task.operand(LOCUM_MP_SCREEN_BEST_AT).shape[0] / block.rows;
  const Screen::Side rows = screen_side(call.task, 0, ranks);
  const Screen::Side columns = screen_side(call.task, LOCUM_MP_SCREEN_SIDE, ranks);
  const auto screen = [&](const Screen::Side& ours, const Screen::Side& theirs, Range diagonals) {
    screen_rows(call, {block.window, params.run, params.segments, ranks, diagonals, ours, theirs,
                       call.control});
  };
  screen(rows, columns, {block.min_diagonal, block.columns});
  if (columns.best != nullptr) screen(columns, rows, {-block.columns, 1 - block.min_diagonal});
}

std::uint32_t screen_flags(std::string_view program) {
  if (program != LOCUM_MP_SCREEN_PROGRAM) unknown_program(program);
  return 0;
}

}  // namespace
}  // namespace mp

const Kernel matrix_profile_screen{LOCUM_MP_SCREEN_KERNEL, mp::screen_flags, mp::run_screen};

}  // namespace locum::cpu
