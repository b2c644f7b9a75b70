// The matrix units make the first test so cheap that runs can be short, and descriptions long. Few
// diagonals then survive, so they are listed, and each has a whole warp.
#include "matrix_profile/screen_halves.hpp"

#include "embedded.hpp"

namespace locum::opencl {
namespace {

constexpr std::int64_t lanes = 32;
constexpr std::int64_t most_rows = lanes / 2;
/// Of a description's 64 numbers, two are for the limit, one for the doubt and one for the rest.
constexpr std::int64_t most_segments = 60;
constexpr std::int64_t table_bytes = 3 * 4 + 64 * 2;  ///< For each core.
/// Its descriptions stay in the GPU's cache.
constexpr std::int64_t most_cores_in_stretch = 131072;

/// The list has room for every word of every run, at 8 bytes each. A task has up to two lists.
std::int64_t most_listed(const Facts& facts) {
  return std::clamp<std::int64_t>(facts.listed.memory_bytes / 512, 1 << 20, 1 << 25);
}

struct HalfShape {
  std::int64_t warps;   ///< In a group.
  std::int64_t tiles;   ///< Of 16 runs, for each warp that rules out: at most 4.
  std::int64_t octets;  ///< Of cores, in a word: at most 16.
  std::int64_t span;    ///< Words for each group that rules out.
};

constexpr HalfShape on_the_units{4, 4, 16, 16};
constexpr HalfShape emulated{1, 1, 4, 2};

struct HalfSources {
  explicit HalfSources(const Facts& facts)
      : shape(facts.half_matrix_units ? on_the_units : emulated),
        rule_out(screen_source(facts.half_matrix_units, most_rows)),
        describe(describing(rule_out, true)),
        settle(rule_out.define("PTX", facts.half_matrix_units)
                   .define("WARPS", shape.warps)
                   .define("OCTETS", shape.octets)
                   .add(embedded::matrix_profile_screen_warp)) {
    rule_out.define("TILES", shape.tiles).define("SPAN", shape.span);
    rule_out.add(embedded::matrix_profile_screen_mma);
    settle.define("PLAIN_READS", facts.plain_reads);
    settle.add(embedded::matrix_profile_screen_gap).add(embedded::matrix_profile_screen_settle);
  }

  HalfShape shape;
  Source rule_out;
  Source describe;
  Source settle;
};

class HalfPass {
 public:
  HalfPass(Launcher& device, const ScreenPass& pass)
      : device_(device),
        sources_(device.facts()),
        shape_(sources_.shape),
        pass_(pass),
        runs_(pass.runs()),
        rows_(table_for(runs_)),
        columns_(table_for(
            std::min({pass.cores() + 3, most_cores_in_stretch,
                      divide_up(most_listed(device.facts()), runs_) * 8 * shape_.octets}))),
        limits_(device.scratch(4 * runs_)),
        survivors_(device.scratch(8 + 8 * runs_ * divide_up(columns_.stride, 8 * shape_.octets))) {}

  /// Stretches start short, because a run whose rows have no good bests yet lets every core pass.
  void run() {
    pass_.describe_rows(device_, use(sources_.describe), rows_);
    settle(0, 0);
    // Cores before the first are unused. Starting there aligns each octet's samples.
    const std::int64_t origin = -(pass_.column_samples().offset % 4);
    const std::int64_t total = divide_up(pass_.cores() - origin, 8);
    // In a triangle, every run has the columns at one end.
    const bool backwards = pass_.end() >= pass_.cores();
    for (std::int64_t done = 0; done < total;) {
      const std::int64_t octets = std::min({4 + 7 * done, columns_.stride / 8, total - done});
      const std::int64_t first = origin + 8 * (backwards ? total - done - octets : done);
      pass_.describe_columns(device_, use(sources_.describe), columns_, first, 8 * octets);
      rule_out(first, octets);
      settle(first, divide_up(octets, shape_.octets));
      done += octets;
    }
  }

 private:
  CoreTable table_for(std::int64_t cores) {
    const std::int64_t stride = divide_up(cores, 64) * 64;
    return {device_.scratch(table_bytes * stride), stride};
  }

  /// Returns a group's items.
  std::int64_t use(const Source& source) {
    const std::int64_t items = shape_.warps * lanes;
    if (const std::int64_t limit = device_.use(source); limit < items)
      throw groups_too_small(items, limit);
    return items;
  }

  void rule_out(std::int64_t first, std::int64_t octets) {
    const std::int64_t items = use(sources_.rule_out);
    device_.zero(survivors_, 0, 8);
    Arguments arguments;
    arguments.buffer(rows_.memory).numbers({rows_.stride, runs_}).buffer(limits_);
    arguments.buffer(columns_.memory).numbers({columns_.stride}).buffer(survivors_);
    arguments.numbers({octets, pass_.run, pass_.begin() - first, pass_.end() - first});
    const std::int64_t down = divide_up(runs_, 16 * shape_.tiles * shape_.warps);
    device_.launch(arguments, down * divide_up(octets, shape_.octets * shape_.span), items);
  }

  /// The list's length is known only on the device, so enough warps to fill that take turns.
  void settle(std::int64_t first, std::int64_t words) {
    const std::int64_t items = use(sources_.settle);
    const std::int64_t warps =
        std::min(runs_ * std::max<std::int64_t>(words, 1), 256 * device_.facts().compute_units);
    device_.launch(pass_.survivor_arguments(rows_, limits_, columns_, survivors_, first, words),
                   divide_up(warps, shape_.warps), items);
  }

  Launcher& device_;
  HalfSources sources_;
  HalfShape shape_;
  const ScreenPass& pass_;
  std::int64_t runs_;
  CoreTable rows_;
  CoreTable columns_;  ///< Its stride is the longest stretch.
  void* limits_;
  void* survivors_;
};

}  // namespace

plugin::Variant screen_in_halves(const Facts& facts) {
  constexpr double efficiency = 0.36;  // Measured on an H200, in the cost model's operations.
  const HalfSources sources(facts);
  return {LOCUM_MP_SCREEN_IN_HALVES,
          sources.describe.fingerprint() + ' ' + sources.rule_out.fingerprint() + ' ' +
              sources.settle.fingerprint(),
          0, facts.speed(false) * efficiency};
}

void run_pass_in_halves(Launcher& device, ScreenPass pass) {
  pass.run = std::min(pass.run, most_rows);
  pass.segments = std::min(pass.segments, most_segments);
  HalfPass(device, pass).run();
}

}  // namespace locum::opencl
