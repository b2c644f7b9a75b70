// The matrix profile's screen: for each stretch of columns, kernels describe its cores, rule most
// of them out for each run of rows, sift the survivors, and examine the rest.
#include "embedded.hpp"
#include "matrix_profile/screen_halves.hpp"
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
      : rule_out(screen_source(shape.unrolls, LOCUM_MP_LONGEST_RUN)),
        sift(rule_out),
        examine(rule_out),
        describe(describing(rule_out, false)) {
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

  std::string fingerprint() const {
    return describe.fingerprint() + ' ' + rule_out.fingerprint() + ' ' + sift.fingerprint() + ' ' +
           examine.fingerprint();
  }

  Source rule_out;
  Source sift;
  Source examine;
  Source describe;
};

/// A pass in floats, whose survivors are a bit for each run and core.
class FloatPass {
 public:
  FloatPass(Launcher& device, const ScreenShape& shape, const ScreenPass& pass)
      : device_(device),
        shape_(shape),
        sources_(device.facts(), shape),
        pass_(pass),
        runs_(pass.runs()),
        rows_{device.scratch(core_bytes() * runs_), runs_},
        columns_{device.scratch(core_bytes() * stretch_limit()), stretch_limit()},
        limits_(device.scratch(4 * runs_)),
        survivors_(device.scratch(runs_ * columns_.stride / 8)) {}

  /// Stretches start short, because a run whose rows have no good bests yet lets every core pass.
  void run() {
    device_.zero(survivors_, 0, runs_ * columns_.stride / 8);
    pass_.describe_rows(device_, use(sources_.describe), rows_);
    examine(0, 0);
    for (std::int64_t first = 0; first < pass_.cores();) {
      const std::int64_t count = std::min(
          {whole(pass_.cores() - first), columns_.stride, 4 * shortest_stretch + 3 * first});
      pass_.describe_columns(device_, use(sources_.describe), columns_, first, count);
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
  std::int64_t core_bytes() const { return 4 * (pass_.segments + 4); }

  /// The survivors' bits take memory. Where loops are limited, the tuned shape counts on measuring
  /// a quarter of the cells at most, and the portable one is there for when that fails.
  std::int64_t stretch_limit() const {
    constexpr std::int64_t most_bits = std::int64_t{1} << 30;
    std::int64_t most = std::min({pass_.cores(), longest_stretch, most_bits / runs_});
    if (const std::int64_t turns = device_.facts().loop_limit; turns != 0) {
      const std::int64_t worst = pass_.run * (pass_.window / 2 + pass_.run + 96);
      const std::int64_t each = shape_.runs > 1 ? pass_.window + worst / 4 : worst;
      most = std::min(most, turns / each * shape_.items - shortest_stretch);
    }
    return whole(most);
  }

  std::int64_t use(const Source& source) { return std::min(shape_.items, device_.use(source)); }

  void rule_out(std::int64_t first, std::int64_t words) {
    const std::int64_t items = use(sources_.rule_out);
    Arguments arguments;
    arguments.buffer(rows_.memory).numbers({runs_}).buffer(limits_);
    arguments.buffer(columns_.memory).numbers({columns_.stride}).buffer(survivors_);
    arguments.numbers(
        {words, pass_.segments + 1, pass_.run, pass_.begin() - first, pass_.end() - first});
    device_.launch(arguments,
                   divide_up(words, words_in_span) * divide_up(runs_, items * shape_.runs), items);
  }

  Arguments survivor_arguments(std::int64_t first, std::int64_t words) const {
    return pass_.survivor_arguments(rows_, limits_, columns_, survivors_, first, words);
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
  const ScreenPass& pass_;
  std::int64_t runs_;
  CoreTable rows_;
  CoreTable columns_;  ///< Its stride is the longest stretch.
  void* limits_;
  void* survivors_;
};

std::vector<plugin::Variant> screen_variants(const Facts& facts, std::string_view program) {
  if (program != LOCUM_MP_SCREEN_PROGRAM) {
    throw plugin::Failure(LOCUM_UNSUPPORTED, "no program " + std::string(program));
  }
  facts.require(false);
  facts.require_arguments(screen_arguments);
  std::vector<plugin::Variant> offered;
  if (facts.half_matrix_units) offered.push_back(screen_in_halves(facts));
  for (const ScreenShape& shape : screen_shapes(facts)) {
    offered.push_back({std::string(shape.name), ScreenSources(facts, shape).fingerprint(), 0,
                       facts.speed(false) * shape.efficiency});
  }
  // A simulator gets the matrix units' kernels with the units emulated, to check them for races.
  if (facts.simulator) offered.push_back(screen_in_halves(facts));
  return offered;
}

void run_screen(Launcher& device, std::string_view variant, const plugin::Task& task) {
  for (const int ours : {0, int{LOCUM_MP_SCREEN_SIDE}}) {
    if (ours + LOCUM_MP_SCREEN_BEST_AT >= task.operand_count()) return;
    const ScreenPass pass(task, ours);
    if (variant == LOCUM_MP_SCREEN_IN_HALVES) {
      run_pass_in_halves(device, pass);
    } else {
      const ScreenShape shape = named(screen_shapes(device.facts()), variant);
      FloatPass(device, shape, pass).run();
    }
  }
}

}  // namespace

const Kernel matrix_profile_screen{LOCUM_MP_SCREEN_KERNEL, screen_variants, run_screen};

}  // namespace locum::opencl
