// The matrix profile's sweeps and search. Its other stages are light, and belong on the CPU.
#include "locum/tasks/matrix_profile.h"

#include <bit>

#include "../../common/joint_program.hpp"
#include "embedded.hpp"
#include "kernel.hpp"
#include "tuning.hpp"

namespace locum::opencl {
namespace {

struct Key {
  explicit Key(std::string_view program)
      : joint(plugin::JointProgram::named(program)), f64(program.ends_with("/f64")) {
    std::string_view stage = program.substr(0, program.rfind('/'));
    general = stage == "general_search";
    search = general || stage == "search";
    ranked = joint || stage.starts_with("top_");
    if (stage.starts_with("top_")) stage.remove_prefix(4);
    raw = joint ? joint->raw : stage == "raw_sweep";
    if (!(f64 || program.ends_with("/f32")) || !(joint || raw || search || stage == "sweep")) {
      throw plugin::Failure(LOCUM_UNSUPPORTED, "no program " + std::string(program));
    }
    // Each series has registers and code of its own.
    if (joint && joint->members > 64) {
      throw plugin::Failure(LOCUM_UNSUPPORTED, "it takes at most 64 series together");
    }
  }

  std::optional<plugin::JointProgram> joint;
  bool f64;
  bool raw = false;
  bool search = false;
  bool general = false;  ///< Of a search.
  bool ranked = false;
};

// As `launch_search`, `launch_sweep` and `launch_joint_sweep` make them.
constexpr std::int64_t search_arguments = 10;
constexpr std::int64_t sweep_arguments = 30;

/// For each row of a chunk, the tiled sweep can hold this many dot products with restart columns.
constexpr std::int64_t held_seeds = 3;

struct Shape {
  std::string_view name;
  std::int64_t items;
  std::int64_t span = 1;   ///< Diagonals for each item. Above 1, the sweep is the tiled one.
  std::int64_t chunk = 0;  ///< Rows in local memory at a time: a multiple of the span.
  double efficiency = 1;

  bool tiled() const { return span > 1; }
  std::int64_t local_bytes(std::int64_t real) const {
    return (items * span + chunk) * (3 * real + 5) + chunk * ((4 + held_seeds) * real + 5) + 256;
  }
};

constexpr Shape on_matrix_units{"mma", 32, 16, 0, 2};

constexpr TuningRow<Shape> tuned_sweeps[] = {
    {"nvidia", {"tuned", 128, 7, 252}},
    {"gpu", {"tuned", 64, 5, 120}},
    {"cpu", {"tuned", 8, 5, 120}},
};

Shape tuned_shape(const Facts& facts, bool f64) {
  Shape shape = tuning_in(tuned_sweeps, facts);
  shape.items = std::min(shape.items, facts.group_limit);
  while (shape.items > 1 && shape.local_bytes(f64 ? 8 : 4) > facts.local_bytes) {
    shape.items /= 2;
    shape.chunk = divide_up(shape.chunk / 2, shape.span) * shape.span;
  }
  return shape;
}

/// `sizes` are the items, the span and the chunk.
Shape tuned_shape(const Sizes& sizes) { return {"tuned", sizes.at(0), sizes.at(1), sizes.at(2)}; }

/// Lets `locum tune` choose the shape of the tiled sweep that `variant` runs.
void offer_tuning(plugin::Variant& variant, const Facts& facts, const Shape& usual, bool f64) {
  const auto fits = [&](Sizes& sizes) {
    sizes[2] -= sizes[2] % sizes[1];
    return sizes[0] <= facts.group_limit &&
           tuned_shape(sizes).local_bytes(f64 ? 8 : 4) <= facts.local_bytes;
  };
  variant.tuning = f64 ? "sweep f64" : "sweep f32";
  variant.shapes =
      shapes_to_try({usual.items, usual.span, usual.chunk},
                    {{8, 16, 32, 64, 128, 256}, {3, 5, 7, 9, 11}, {32, 64, 128, 256}}, fits);
}

Shape tuned_joint_shape(const Facts& facts, std::int64_t members) {
  Shape shape{"tuned", std::min<std::int64_t>(facts.is_cpu() ? 8 : 128, facts.group_limit), 1, 32};
  while (shape.items > 1 &&
         4 * members * (shape.items + 2 * shape.chunk) + 256 > facts.local_bytes) {
    shape.items /= 2;
    shape.chunk = divide_up(shape.chunk, 2);
  }
  return shape;
}

bool has_64_bit_atomics(const Facts& facts) {
  return facts.has_extension("cl_khr_int64_base_atomics") &&
         facts.has_extension("cl_khr_int64_extended_atomics");
}

std::vector<Shape> shapes_for(const Facts& facts, const Key& key) {
  std::vector<Shape> shapes;
  const Shape tuned =
      key.search  ? Shape{"tuned", std::min<std::int64_t>(256, facts.group_limit), 1, 0, 0.1}
      : key.joint ? tuned_joint_shape(facts, key.joint->members)
                  : tuned_shape(facts, key.f64);
  const bool suits_matrix_units =
      !key.search && !key.joint && !key.raw && has_64_bit_atomics(facts);
  if (suits_matrix_units && facts.matrix_units) shapes.push_back(on_matrix_units);
  if (tuned.items >= 8) shapes.push_back(tuned);
  if (facts.group_limit > 1) {
    shapes.push_back({"portable", std::min<std::int64_t>(64, facts.group_limit), 1, 0, 0.1});
  }
  shapes.push_back({"single", 1, 1, 0, facts.is_cpu() ? 0.1 : 0.003});
  // A simulator gets the matrix units' kernel with the units emulated, to check it for races.
  if (suits_matrix_units && facts.simulator) {
    shapes.push_back(on_matrix_units);
  }
  return shapes;
}

/// The matrix units test 39 rows against the loosest of their bests. With a short window those
/// differ so much that most tests raise a false alarm, so that variant then runs the tuned program.
Shape shape_for_window(const Facts& facts, const Shape& shape, const Key& key,
                       std::int64_t window) {
  const bool yields =
      shape.name == on_matrix_units.name && facts.matrix_units && window < LOCUM_MP_LONG_WINDOW;
  return yields ? tuned_shape(facts, key.f64) : shape;
}

Source& add_joint_sweep(Source& source, const Shape& shape, const plugin::JointProgram& joint) {
  source.define("MEMBERS", joint.members).define("ITEMS", shape.items).define("CHUNK", shape.chunk);
  source.define("FLOOR", LOCUM_MP_FLOOR).define("JOINT_STEPS", LOCUM_MP_JOINT_STEPS);
  source.define("DRIFT", joint.f64 ? LOCUM_MP_DRIFT_F64 : LOCUM_MP_DRIFT_F32).add("#define SORT");
  for (const auto [first, second] : plugin::sorting_network(joint.members)) {
    source.add(" EXCHANGE(" + std::to_string(first) + ", " + std::to_string(second) + ')');
  }
  return source.add("\n").add(embedded::matrix_profile_sweep_joint);
}

Source source_for(const Facts& facts, const Shape& shape, const Key& key) {
  const bool f64 = key.f64;
  if (key.search) {
    Source source(facts.has_f64());
    source.define("F64_SAMPLES", f64).define("GENERAL", key.general);
    return source.add(embedded::matrix_profile_search);
  }
  const float slack = f64 ? static_cast<float>(LOCUM_MP_SLACK_F64) : LOCUM_MP_SLACK_F32;
  Source source(f64);
  source.define("ATOMICS_64", has_64_bit_atomics(facts)).define("PLAIN_READS", facts.plain_reads);
  source.define("RAW", key.raw).define("SLACK_BITS", std::bit_cast<std::uint32_t>(slack));
  source.define("SCALE", LOCUM_MP_SCALE).define("CENTRE", LOCUM_MP_CENTRE);
  source.define("RESIDUAL", LOCUM_MP_RESIDUAL).define("INVERSE", LOCUM_MP_INVERSE);
  source.define("DF", LOCUM_MP_DF).define("DG", LOCUM_MP_DG).define("ABSENT", LOCUM_MP_ABSENT);
  source.define("RESTART", LOCUM_MP_RESTART).define("FOLLOWS", LOCUM_MP_FOLLOWS);
  source.define("RANKED", key.ranked).define("JOINT", key.joint.has_value());
  source.define("POWER", key.joint && key.joint->power).add(embedded::matrix_profile_common);
  if (key.joint) return add_joint_sweep(source, shape, *key.joint);
  if (!shape.tiled()) return source.add(embedded::matrix_profile_sweep_portable);
  if (shape.name == on_matrix_units.name) {
    source.define("PTX", facts.matrix_units).define("SPAN", 8);
    return source.add(embedded::matrix_profile_afresh)
        .add(embedded::matrix_profile_warp)
        .add(embedded::matrix_profile_mma_tables)
        .add(embedded::matrix_profile_sweep_mma);
  }
  source.define("ITEMS", shape.items).define("SPAN", shape.span).define("CHUNK", shape.chunk);
  source.define("IN_FLIGHT", facts.is_cpu() ? 1 : 5);
  return source.define("SEEDS", held_seeds)
      .add(embedded::matrix_profile_afresh)
      .add(embedded::matrix_profile_sweep_tiled);
}

std::vector<plugin::Variant> variants(const Facts& facts, std::string_view program) {
  const Key key(program);
  facts.require(key.f64);
  facts.require_arguments(key.search ? search_arguments : sweep_arguments);
  std::vector<plugin::Variant> offered;
  for (const Shape& shape : shapes_for(facts, key)) {
    const auto fingerprint = [&](std::int64_t window) {
      const Shape used = shape_for_window(facts, shape, key, window);
      return source_for(facts, used, key).fingerprint() + '/' + std::to_string(used.items) + ' ';
    };
    const bool in_f64 = key.f64 || shape.name == on_matrix_units.name;
    offered.push_back({std::string(shape.name), fingerprint(0) + fingerprint(LOCUM_MP_LONG_WINDOW),
                       0, facts.speed(in_f64) * shape.efficiency});
    if (const Shape used = shape_for_window(facts, shape, key, 0); used.chunk > 0 && used.tiled()) {
      offer_tuning(offered.back(), facts, used, key.f64);
    }
  }
  return offered;
}

void add_side(Arguments& arguments, const plugin::Task& task, int first, std::int64_t count) {
  const locum_operand& steps = task.operand(first + LOCUM_MP_STEPS_AT);
  const int best = first + LOCUM_MP_BEST_AT;
  arguments.operand(task.operand(first + LOCUM_MP_SAMPLES_AT));
  arguments.operand(steps).numbers({steps.strides[0]});
  arguments.operand(task.operand(first + LOCUM_MP_STATES_AT));
  // An argument cannot be left out, so the rows' bests stand in for unwanted ones.
  arguments.operand(task.operand(best < task.operand_count() ? best : LOCUM_MP_BEST_AT));
  arguments.numbers({count});
}

/// Each tile starts with costly dot products, which favours tall tiles; but there must be enough
/// tiles to keep every compute unit busy. A row takes a work-item up to `turns_per_row` loop turns,
/// unless it has a long dot product.
std::int64_t tile_rows_for(const Facts& facts, const locum_mp_params& params, std::int64_t height,
                           std::int64_t bands, std::int64_t turns_per_row) {
  constexpr std::int64_t groups_per_unit = 48;
  std::int64_t tallest = std::max<std::int64_t>(16384, 32 * params.window);
  if (facts.loop_limit != 0) tallest = divide_up(facts.loop_limit, turns_per_row);
  const std::int64_t wanted =
      divide_up(groups_per_unit * facts.compute_units, bands * params.batch);
  const std::int64_t rows =
      std::max({divide_up(height, wanted), 2 * params.window, std::int64_t{200}});
  return divide_up(height, divide_up(height, std::min(rows, tallest)));
}

void launch_search(Launcher& device, const plugin::Task& task, const Key& key, std::int64_t items) {
  const auto [params, p] = key.general ? task.params<locum_mp_search_params>()
                                       : locum_mp_search_params{task.params<locum_mp_params>(), 2};
  const std::int64_t windows = task.operand(2).shape[0];
  Arguments arguments;
  arguments.operand(task.operand(0)).operand(task.operand(1)).operand(task.operand(2));
  arguments.numbers({windows, params.window, params.raw, std::bit_cast<std::int64_t>(p)});
  device.launch(arguments, divide_up(windows, items), items);
}

/// Launches bands of `items * span` diagonals. `common` has the arguments before `tile_rows`.
void launch_bands(Launcher& device, const locum_mp_params& params, const Arguments& common,
                  std::int64_t items, std::int64_t span, std::int64_t turns_per_row) {
  const Facts& facts = device.facts();
  const std::int64_t width = items * span;
  const std::int64_t bands =
      std::max<std::int64_t>(1, divide_up(params.columns - params.min_diagonal, width));
  const std::int64_t height = std::min(params.rows, params.columns + width);
  const auto launch = [&](std::int64_t first_band, std::int64_t count, std::int64_t pass) {
    const std::int64_t tile_rows = tile_rows_for(facts, params, height, count, turns_per_row);
    const std::int64_t tiles = divide_up(height, tile_rows);
    Arguments arguments = common;
    arguments.numbers({tile_rows, tiles, first_band, count, pass});
    device.launch(arguments, tiles * count * params.batch, items);
  };
  // Where no best is known, every cell takes the slow path. So the longest band goes first, alone.
  const std::int64_t longest = std::max<std::int64_t>(-params.min_diagonal, 0) / width;
  const std::int64_t ahead = bands >= 16 ? 1 : 0;
  for (int pass = 0; pass < (has_64_bit_atomics(facts) ? 1 : 2); ++pass) {
    if (ahead > 0) launch(longest, ahead, pass);
    launch(longest + ahead, bands - ahead, pass);
  }
}

void launch_sweep(Launcher& device, const plugin::Task& task, const Shape& shape,
                  std::int64_t items) {
  const auto params = task.params<locum_mp_params>();
  const std::int64_t ranks =
      task.operand(LOCUM_MP_BEST_AT).shape[0] / task.operand(LOCUM_MP_STATES_AT).shape[0];
  Arguments arguments;
  add_side(arguments, task, 0, params.rows);
  add_side(arguments, task, LOCUM_MP_SIDE, params.columns);
  arguments.numbers({params.window, params.min_diagonal, params.period,
                     task.operand_count() == 2 * LOCUM_MP_SIDE, ranks});
  launch_bands(device, params, arguments, items, shape.span, 112 + 16 * ranks);
}

void add_joint_side(Arguments& arguments, const plugin::Task& task, int first, std::int64_t count) {
  for (const int table : {LOCUM_MP_SAMPLES_AT, LOCUM_MP_STEPS_AT}) {
    arguments.operand(task.operand(first + table))
        .numbers({task.operand(first + table).strides[0]});
  }
  const int best = first + LOCUM_MP_JOINT_BEST_AT;
  arguments.operand(task.operand(best < task.operand_count() ? best : LOCUM_MP_JOINT_BEST_AT));
  arguments.numbers({count});
}

void launch_joint_sweep(Launcher& device, const plugin::Task& task, std::int64_t members,
                        std::int64_t items) {
  const auto [block, fixed, falling, p] = task.params<locum_mp_joint_params>();
  const std::int64_t ranks = task.operand(LOCUM_MP_JOINT_BEST_AT).shape[0] / block.rows / members;
  Arguments arguments;
  add_joint_side(arguments, task, 0, block.rows);
  add_joint_side(arguments, task, LOCUM_MP_JOINT_SIDE, block.columns);
  arguments.numbers({block.window, block.min_diagonal,
                     task.operand_count() == 2 * LOCUM_MP_JOINT_SIDE, ranks, fixed, falling,
                     std::bit_cast<std::int64_t>(p)});
  launch_bands(device, block, arguments, items, 1, 112 + 16 * ranks * members);
}

void run(Launcher& device, std::string_view variant, const plugin::Task& task) {
  const Facts& facts = device.facts();
  const Key key(task.program());
  Shape shape = named(shapes_for(facts, key), variant);
  if (!key.search && !key.joint) {
    shape = shape_for_window(facts, shape, key, task.params<locum_mp_params>().window);
  }
  if (shape.chunk > 0 && !device.sizes().empty()) shape = tuned_shape(device.sizes());
  if (shape.name != variant) device.ran_as(shape.name);
  const std::int64_t items = std::min(shape.items, device.use(source_for(facts, shape, key)));
  // Only the matrix units' kernel cannot adapt to a smaller group.
  if (shape.name == on_matrix_units.name && items < shape.items) {
    throw groups_too_small(shape.items, items);
  }
  if (key.search) return launch_search(device, task, key, items);
  if (key.joint) return launch_joint_sweep(device, task, key.joint->members, items);
  launch_sweep(device, task, shape, items);
}

}  // namespace

const Kernel matrix_profile{LOCUM_MP_KERNEL, variants, run};

}  // namespace locum::opencl
