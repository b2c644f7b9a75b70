// The matrix profile's screen: for each stretch of columns, kernels describe its cores, rule most
// of them out for each run of rows, sift the survivors, and examine the rest.
#include <bit>

#include "embedded.hpp"
#include "kernel.hpp"
#include "locum/tasks/matrix_profile.h"
#include "tuning.hpp"

namespace locum::opencl {
namespace {

struct ScreenShape {
  std::string_view name;
  std::int64_t items;
  std::int64_t runs = 1;   ///< For each item that rules out. Above 1, it uses local memory.
  std::int64_t stage = 1;  ///< Words of columns in local memory at a time: 1 or 2.
  double efficiency = 0.66;
  bool unrolls = false;
};

constexpr TuningRow<ScreenShape> tuned_screens[] = {
    {"nvidia", {"tuned", 128, 4, 2, 0.66, true}},
    {"gpu", {"tuned", 64, 2}},
    {"cpu", {"tuned", 64, 2}},
};

constexpr std::int64_t screen_arguments = 28;
constexpr std::int64_t tuned_local_bytes = 17 << 10;
constexpr std::int64_t words_in_span = 16;
constexpr std::int64_t words_in_piece = 512;
/// Stretches are whole numbers of this many columns, and their indices fit 16 bits.
constexpr std::int64_t shortest_stretch = 64;
constexpr std::int64_t longest_stretch = 65536;

std::vector<ScreenShape> screen_shapes(const Facts& facts) {
  std::vector<ScreenShape> shapes;
  ScreenShape tuned = tuning_in(tuned_screens, facts);
  tuned.items = std::min(tuned.items, facts.group_limit);
  if (tuned.items >= 8 && facts.local_bytes >= tuned_local_bytes) shapes.push_back(tuned);
  if (facts.group_limit > 1) {
    shapes.push_back({"portable", std::min<std::int64_t>(32, facts.group_limit), 1, 1, 0.2});
  }
  // One item alone would need too many turns of its loops.
  if (facts.loop_limit == 0) shapes.push_back({"single", 1, 1, 1, facts.is_cpu() ? 0.2 : 0.003});
  return shapes;
}

struct ScreenSources {
  ScreenSources(const Facts& facts, const ScreenShape& shape)
      : describe(common(shape)), rule_out(describe), sift(describe), examine(describe) {
    describe.add(embedded::matrix_profile_screen_describe);
    rule_out.define("RUNS", shape.runs)
        .define("TILED", shape.runs > 1)
        .define("STAGE", shape.stage);
    rule_out.define("SPAN", words_in_span).define("MOST_DEPTH", LOCUM_MP_MOST_SEGMENTS + 1);
    rule_out.add(embedded::matrix_profile_screen_rule_out);
    sift.define("PIECE", words_in_piece).add(embedded::matrix_profile_screen_sift);
    examine.define("ITEMS", shape.items);
    examine.define("PLAIN_READS", facts.plain_reads).add(embedded::matrix_profile_screen_gap);
    examine.add(embedded::matrix_profile_screen_examine);
  }

  static Source common(const ScreenShape& shape) {
    Source source(false);
    source.define("UNROLLS", shape.unrolls);
    source.define("MEAN", LOCUM_MP_SCREEN_MEAN).define("MEAN_LOW", LOCUM_MP_SCREEN_MEAN_LOW);
    source.define("INVERSE", LOCUM_MP_SCREEN_INVERSE).define("MOST_ROWS", LOCUM_MP_LONGEST_RUN);
    source.define("SLACK_BITS", std::bit_cast<std::uint32_t>(float{LOCUM_MP_SLACK_F64}));
    return source.add(embedded::matrix_profile_screen_common);
  }

  Source describe;
  Source rule_out;
  Source sift;
  Source examine;
};

/// Improves the bests of one side, which are its rows here, whichever they are in the task.
class ScreenPass {
 public:
  /// Cells count if j - i is from `begin` to before `end`.
  ScreenPass(Launcher& device, const ScreenShape& shape, const plugin::Task& task, int ours,
             std::int64_t begin, std::int64_t end)
      : device_(device),
        shape_(shape),
        sources_(device.facts(), shape),
        task_(task),
        params_(task.params<locum_mp_screen_params>()),
        ours_(ours),
        theirs_(LOCUM_MP_SCREEN_SIDE - ours),
        begin_(begin + params_.run - 1),
        end_(end + params_.run - 1),
        runs_(divide_up(windows_of(ours), params_.run)),
        stride_(stretch_limit()),
        row_cores_(device.scratch(core_bytes() * runs_)),
        column_cores_(device.scratch(core_bytes() * stride_)),
        limits_(device.scratch(4 * runs_)),
        survivors_(device.scratch(runs_ * stride_ / 8)) {}

  /// Stretches start short, because a run whose rows have no good bests yet lets every core pass.
  void run() {
    device_.zero(survivors_, 0, runs_ * stride_ / 8);
    describe(ours_, row_cores_, runs_, params_.run - 1, params_.run, runs_);
    examine(0, 0);
    for (std::int64_t first = 0; first < cores();) {
      const std::int64_t count =
          std::min({whole(cores() - first), stride_, 4 * shortest_stretch + 3 * first});
      describe(theirs_, column_cores_, stride_, first, 1, count);
      rule_out(first, count / 32);
      if (sifts()) sift(first, count / 32);
      examine(first, count / 32);
      first += count;
    }
  }

 private:
  static std::int64_t whole(std::int64_t columns) {
    return divide_up(std::max<std::int64_t>(columns, 1), shortest_stretch) * shortest_stretch;
  }
  std::int64_t windows_of(int side) const {
    return task_.operand(side + LOCUM_MP_SCREEN_WINDOWS_AT).shape[1];
  }
  std::int64_t cores() const { return windows_of(theirs_) + params_.run - 1; }
  std::int64_t core_bytes() const { return 4 * (params_.segments + 4); }

  /// The survivors' bits take memory. Where loops are limited, the tuned shape counts on measuring
  /// a quarter of the cells at most, and the portable one is there for when that fails.
  std::int64_t stretch_limit() const {
    constexpr std::int64_t most_bits = std::int64_t{1} << 30;
    std::int64_t most = std::min({cores(), longest_stretch, most_bits / runs_});
    if (const std::int64_t turns = device_.facts().loop_limit; turns != 0) {
      const std::int64_t worst = params_.run * (params_.block.window / 2 + params_.run + 96);
      const std::int64_t each = shape_.runs > 1 ? params_.block.window + worst / 4 : worst;
      most = std::min(most, turns / each * shape_.items - shortest_stretch);
    }
    return whole(most);
  }

  std::int64_t use(const Source& source) { return std::min(shape_.items, device_.use(source)); }

  void add_side(Arguments& arguments, int side) const {
    for (const int table : {int{LOCUM_MP_SAMPLES_AT}, int{LOCUM_MP_SCREEN_WINDOWS_AT}}) {
      const locum_operand& operand = task_.operand(side + table);
      arguments.operand(operand).numbers({operand.strides[0]});
    }
    arguments.numbers({windows_of(side)});
  }

  void describe(int side, void* cores, std::int64_t stride, std::int64_t first, std::int64_t step,
                std::int64_t count) {
    const std::int64_t items = use(sources_.describe);
    Arguments arguments;
    add_side(arguments, side);
    arguments.buffer(cores).numbers(
        {stride, params_.block.window, params_.run, params_.segments, first, step, count});
    device_.launch(arguments, divide_up(count, items), items);
  }

  void rule_out(std::int64_t first, std::int64_t words) {
    const std::int64_t items = use(sources_.rule_out);
    Arguments arguments;
    arguments.buffer(row_cores_).numbers({runs_}).buffer(limits_);
    arguments.buffer(column_cores_).numbers({stride_}).buffer(survivors_);
    arguments.numbers({words, params_.segments + 1, params_.run, begin_ - first, end_ - first});
    device_.launch(arguments,
                   divide_up(words, words_in_span) * divide_up(runs_, items * shape_.runs), items);
  }

  Arguments survivor_arguments(std::int64_t first, std::int64_t words) const {
    const locum_operand& best = task_.operand(ours_ + LOCUM_MP_SCREEN_BEST_AT);
    Arguments arguments;
    add_side(arguments, ours_);
    add_side(arguments, theirs_);
    arguments.operand(best).buffer(row_cores_).buffer(limits_);
    arguments.buffer(column_cores_).numbers({stride_}).buffer(survivors_);
    return arguments.numbers({words, params_.block.window, params_.run,
                              best.shape[0] / windows_of(ours_), first, begin_ - first,
                              end_ - first});
  }

  /// Sifting only saves time, and costs some where stretches must be short.
  bool sifts() const { return shape_.runs > 1 && device_.facts().loop_limit == 0; }

  void sift(std::int64_t first, std::int64_t words) {
    const std::int64_t items = use(sources_.sift);
    device_.launch(survivor_arguments(first, words), runs_ * divide_up(words, words_in_piece),
                   items);
  }

  void examine(std::int64_t first, std::int64_t words) {
    const std::int64_t items = use(sources_.examine);
    device_.launch(survivor_arguments(first, words), runs_, items);
  }

  Launcher& device_;
  const ScreenShape& shape_;
  ScreenSources sources_;
  const plugin::Task& task_;
  locum_mp_screen_params params_;
  int ours_;  ///< A side's first operand.
  int theirs_;
  std::int64_t begin_;  ///< The cores that count for the first run.
  std::int64_t end_;
  std::int64_t runs_;
  std::int64_t stride_;  ///< The longest stretch.
  void* row_cores_;
  void* column_cores_;
  void* limits_;
  void* survivors_;
};

std::vector<plugin::Variant> screen_variants(const Facts& facts, std::string_view program) {
  if (program != LOCUM_MP_SCREEN_PROGRAM) {
    throw plugin::Failure(LOCUM_UNSUPPORTED, "no program " + std::string(program));
  }
  facts.require(false);
  if (facts.matrix_units) throw plugin::Failure(LOCUM_UNSUPPORTED, "its matrix units sweep faster");
  facts.require_arguments(screen_arguments);
  std::vector<plugin::Variant> offered;
  for (const ScreenShape& shape : screen_shapes(facts)) {
    const ScreenSources sources(facts, shape);
    const std::string fingerprint =
        sources.describe.fingerprint() + ' ' + sources.rule_out.fingerprint() + ' ' +
        sources.sift.fingerprint() + ' ' + sources.examine.fingerprint();
    offered.push_back(
        {std::string(shape.name), fingerprint, 0, facts.speed(false) * shape.efficiency});
  }
  return offered;
}

void run_screen(Launcher& device, std::string_view variant, const plugin::Task& task) {
  const ScreenShape shape = named(screen_shapes(device.facts()), variant);
  const locum_mp_params block = task.params<locum_mp_screen_params>().block;
  ScreenPass(device, shape, task, 0, block.min_diagonal, block.columns).run();
  if (task.operand_count() < 2 * LOCUM_MP_SCREEN_SIDE) return;
  ScreenPass(device, shape, task, LOCUM_MP_SCREEN_SIDE, -block.columns, 1 - block.min_diagonal)
      .run();
}

}  // namespace

const Kernel matrix_profile_screen{LOCUM_MP_SCREEN_KERNEL, screen_variants, run_screen};

}  // namespace locum::opencl
