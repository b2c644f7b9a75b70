// Unpacks the matrix profile's tasks, and shares them among threads.
#include "matrix_profile/matrix_profile.hpp"

#include <cmath>
#include <numeric>

namespace locum::cpu {
namespace mp {
namespace {

template <class T>
Table<T> table(const plugin::Task& task, int operand) {
  return {task.data<T>(operand), task.operand(operand).strides[0]};
}

template <class Function>
void for_runs(const Call& call, std::int64_t windows, std::int64_t window,
              const Function& function) {
  const std::int64_t run = std::max<std::int64_t>(1, (std::int64_t{1} << 14) / window) * 32;
  call.pool.for_each((windows + run - 1) / run, call.control, [&](std::int64_t i) {
    function(Range{i * run, std::min(windows, (i + 1) * run)});
  });
}

template <class T>
void run_prepare(const Call& call, std::int64_t window) {
  const Prepare<T> task{window, call.task.data<const T>(0), table<double>(call.task, 1)};
  for_runs(call, call.task.operand(1).shape[1], window,
           [&](Range run) { prepare(call.target, task, run); });
}

template <class T>
void run_finish(const Call& call, std::int64_t window, bool raw) {
  const plugin::Task& from = call.task;
  const Finish<T> task{window,
                       raw,
                       {from.data<const T>(0), table<const double>(from, 1)},
                       {from.data<const T>(2), table<const double>(from, 3)},
                       from.data<const std::int64_t>(4),
                       from.data<double>(5)};
  for_runs(call, from.operand(5).shape[0], window,
           [&](Range run) { finish(call.target, task, run); });
}

template <class T>
void run_search(const Call& call, std::int64_t window, bool raw) {
  const plugin::Task& from = call.task;
  const Search<T> task{window, raw, from.data<const T>(0), from.data<const double>(1),
                       from.data<double>(2)};
  const std::int64_t windows = from.operand(2).shape[0];
  const std::int64_t run = std::clamp<std::int64_t>((1 << 18) / window, 1, 64) * 64;
  call.pool.for_each((windows + run - 1) / run, call.control, [&](std::int64_t i) {
    search(call.target, task, {i * run, std::min(windows, (i + 1) * run)});
  });
}

template <class T>
void run_general_search(const Call& call) {
  const auto params = call.task.params<locum_mp_search_params>();
  const std::int64_t window = params.search.window;
  GeneralSearch task{params.search.raw != 0, params.p, call.task.data<const double>(1), {}};
  for (std::int64_t k = 0; k < window; ++k) {
    if (!std::isnan(task.query[k])) task.present.push_back(k);
  }
  for_runs(call, call.task.operand(2).shape[0], window, [&](Range run) {
    constexpr std::int64_t padding = 64;
    const std::int64_t length = run.size() + window - 1;
    std::vector<double> samples(static_cast<std::size_t>(length + padding));
    std::copy_n(call.task.data<const T>(0) + run.begin, length, samples.begin());
    general_search(call.target, task, samples.data(),
                   {call.task.data<double>(2) + run.begin, static_cast<std::size_t>(run.size())});
  });
}

template <class T>
typename Sweep<T>::Side side(const plugin::Task& task, int first, std::int64_t ranks) {
  const int best = first + LOCUM_MP_BEST_AT;
  const std::int64_t windows = task.operand(first + LOCUM_MP_STATES_AT).shape[0];
  return {task.data<const T>(first + LOCUM_MP_SAMPLES_AT),
          table<const T>(task, first + LOCUM_MP_STEPS_AT),
          task.data<const std::uint8_t>(first + LOCUM_MP_STATES_AT),
          best < task.operand_count() ? task.data<std::uint64_t>(best) + (ranks - 1) * windows
                                      : nullptr,
          windows};
}

template <class T>
typename JointSweep<T>::Side joint_side(const plugin::Task& task, int first, std::int64_t windows) {
  const int best = first + LOCUM_MP_JOINT_BEST_AT;
  return {table<const T>(task, first + LOCUM_MP_SAMPLES_AT),
          table<const T>(task, first + LOCUM_MP_STEPS_AT),
          best < task.operand_count() ? task.data<std::uint64_t>(best) : nullptr, windows};
}

/// Large tiles spend less on their edges, and small ones keep every thread busy to the end.
std::int64_t tile_side(const locum_mp_params& params, int threads) {
  constexpr double tiles_per_thread = 6;
  constexpr double fits_in_cache = 16384;
  const double area = static_cast<double>(params.rows) * static_cast<double>(params.columns) *
                      static_cast<double>(params.batch);
  const double tile_area = threads == 1 ? area : area / (threads * tiles_per_thread);
  const auto narrow = static_cast<double>(std::min(params.rows, params.columns));
  const double shared = std::max(std::sqrt(tile_area), tile_area / narrow);
  const double largest = std::max(fits_in_cache, 16 * static_cast<double>(params.window));
  return std::min(static_cast<std::int64_t>(std::clamp(shared, 512.0, largest)), longest_tile_side);
}

/// Equal parts of about `side`, each a whole number of strips.
std::vector<Range> parts_of(std::int64_t length, std::int64_t side) {
  const std::int64_t count = (length + side - 1) / side;
  const std::int64_t step = ((length + count - 1) / count + 127) / 128 * 128;
  std::vector<Range> parts;
  for (std::int64_t at = 0; at < length; at += step) {
    parts.push_back({at, std::min(length, at + step)});
  }
  return parts;
}

struct Tile {
  Range rows;
  Range columns;
};

/// Whole tiles first and the diagonal's half tiles last, which evens out the threads' ends.
std::vector<Tile> tiles_of(const locum_mp_params& params, std::int64_t side) {
  const std::vector<Range> row_parts = parts_of(params.rows, side);
  const std::vector<Range> column_parts = parts_of(params.columns, side);
  std::vector<Tile> tiles;
  // Along diagonals, so that threads at work together share neither rows nor columns.
  for (std::size_t shift = 0; shift < column_parts.size(); ++shift) {
    for (std::size_t i = 0; i < row_parts.size(); ++i) {
      const Tile tile{row_parts[i], column_parts[(i + shift + 1) % column_parts.size()]};
      if (tile.columns.end - 1 - tile.rows.begin >= params.min_diagonal) tiles.push_back(tile);
    }
  }
  return tiles;
}

template <class T>
void run_sweep(const Call& call, const locum_mp_params& params, bool raw) {
  const std::int64_t ranks =
      call.task.operand(LOCUM_MP_BEST_AT).shape[0] / call.task.operand(LOCUM_MP_STATES_AT).shape[0];
  const Sweep<T> task{params.window,
                      raw,
                      params.min_diagonal,
                      ranks,
                      side<T>(call.task, 0, ranks),
                      side<T>(call.task, LOCUM_MP_SIDE, ranks),
                      call.control};
  const std::vector<Tile> tiles = tiles_of(params, tile_side(params, call.pool.threads()));
  call.pool.for_each(std::ssize(tiles) * params.batch, call.control, [&](std::int64_t i) {
    const auto [rows, columns] = tiles[i / params.batch];
    const std::int64_t shift = i % params.batch * params.period;
    sweep_tile(call.target, task, {rows.begin + shift, rows.end + shift},
               {columns.begin + shift, columns.end + shift});
  });
}

std::vector<plugin::Exchange> network_for(const locum_mp_joint_params& params, int members) {
  std::vector<plugin::Exchange> network;
  for (const auto [first, second] : plugin::sorting_network(members)) {
    if (first < params.fixed) continue;
    network.push_back(params.falling != 0 ? plugin::Exchange{second, first}
                                          : plugin::Exchange{first, second});
  }
  return network;
}

template <class T>
void run_joint_sweep(const Call& call, const plugin::JointProgram& program) {
  const auto params = call.task.params<locum_mp_joint_params>();
  const locum_mp_params& block = params.block;
  const std::int64_t ranks =
      call.task.operand(LOCUM_MP_JOINT_BEST_AT).shape[0] / block.rows / program.members;
  const JointSweep<T> task{block.window,
                           program.raw,
                           params.p,
                           block.min_diagonal,
                           program.members,
                           ranks,
                           network_for(params, program.members),
                           joint_side<T>(call.task, 0, block.rows),
                           joint_side<T>(call.task, LOCUM_MP_JOINT_SIDE, block.columns),
                           call.control};
  // Each tile copies its columns in every series.
  const std::int64_t longest =
      std::max<std::int64_t>(32768 / program.members, 4 * block.window + 512);
  const std::vector<Tile> tiles =
      tiles_of(block, std::min(longest, tile_side(block, call.pool.threads())));
  call.pool.for_each(std::ssize(tiles), call.control, [&](std::int64_t i) {
    joint_tile(call.target, task, tiles[i].rows, tiles[i].columns);
  });
}

template <class T>
void run_as(const Call& call, std::string_view stage) {
  if (const auto joint = plugin::JointProgram::named(call.task.program()))
    return run_joint_sweep<T>(call, *joint);
  if (stage == "general_search") return run_general_search<T>(call);
  const auto params = call.task.params<locum_mp_params>();
  if (stage == "prepare") run_prepare<T>(call, params.window);
  if (stage.ends_with("sweep")) run_sweep<T>(call, params, stage.ends_with("raw_sweep"));
  if (stage == "finish") run_finish<T>(call, params.window, params.raw != 0);
  if (stage == "search") run_search<T>(call, params.window, params.raw != 0);
}

std::string_view stage_of(std::string_view program) { return program.substr(0, program.find('/')); }

void run(const Call& call) {
  const std::string_view program = call.task.program();
  (program.ends_with("f32") ? run_as<float> : run_as<double>)(call, stage_of(program));
}

std::uint32_t flags(std::string_view program) {
  const std::string_view stage = stage_of(program);
  if (!program.ends_with("/f32") && !program.ends_with("/f64")) unknown_program(program);
  if (stage == "prepare" || stage == "finish" || stage == "search") return LOCUM_VARIANT_IN_PLACE;
  // These allocate as they go.
  for (const char* known : {"sweep", "raw_sweep", "top_sweep", "top_raw_sweep", "general_search"}) {
    if (stage == known) return 0;
  }
  if (!plugin::JointProgram::named(program)) unknown_program(program);
  return 0;
}

}  // namespace
}  // namespace mp

const Kernel matrix_profile{LOCUM_MP_KERNEL, mp::flags, mp::run};

}  // namespace locum::cpu
