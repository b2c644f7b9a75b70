// Plans a reduction's passes: the first reads the lines, and each later one the states of the last.
#include <bit>

#include "reduce/program.hpp"

namespace locum::opencl {
namespace reduction {
namespace {

constexpr int bits_for(std::int64_t count) {
  return static_cast<int>(
      std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(count, 1) - 1)));
}

std::int64_t floor_power(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

/// How `tuned` shares out the work. Counts are in powers of two.
struct Tuning {
  int item_bits;      ///< At most 8, which is all that pass.cl reverses.
  int leaf_bits;      ///< The most leaves for one item.
  int sharing_bits;   ///< The fewest items to share a row that has as many leaves.
  int abreast_bits;   ///< The most columns for one group.
  bool unrolls;       ///< As in `Shape`, if a group can have 64 items.
  double efficiency;  ///< Memory is far slower than arithmetic, so this is well below 1.
  double single_efficiency;
};

constexpr std::array<TuningRow<Tuning>, 3> tunings{{
    {"nvidia", {7, 4, 2, 6, true, 0.15, 0.15 / 64}},
    {"gpu", {8, 3, 2, 6, false, 0.15, 0.15 / 64}},
    {"cpu", {4, 3, 2, 6, false, 0.2, 0.2 / 8}},
}};

/// `sizes` are the items in a group, an item's leaves, a group's columns, and 1 to unroll.
Tuning tuning_for(const Facts& facts, const Sizes& sizes) {
  Tuning tuning = tuning_in(tunings, facts);
  if (sizes.empty()) return tuning;
  tuning.item_bits = bits_for(sizes.at(0));
  tuning.leaf_bits = bits_for(sizes.at(1));
  tuning.abreast_bits = bits_for(sizes.at(2));
  tuning.unrolls = sizes.at(3) != 0;
  return tuning;
}

std::int64_t most_items(const Facts& facts) {
  return floor_power(std::min(facts.group_limit, facts.local_bytes / state_bytes));
}

constexpr std::int64_t least_items_to_unroll = 64;

std::string sizes_to_try(const Facts& facts, const Shape& shape) {
  const Tuning tuning = tuning_in(tunings, facts);
  const Sizes usual{shape.items, std::int64_t{1} << tuning.leaf_bits,
                    std::int64_t{1} << tuning.abreast_bits, shape.unrolls};
  const Sizes items{8, 16, 32, 64, 128, 256};
  using Choices = std::vector<Sizes>;
  const Choices choices = shape.teams ? Choices{items, {2, 4, 8, 16, 32}, {16, 32, 64, 128}, {0, 1}}
                                      : Choices{items, {usual[1]}, {usual[2]}, {0}};
  return shapes_to_try(usual, choices, [&](const Sizes& sizes) {
    Shape other = shape;
    other.unrolls = sizes[3] != 0;
    return sizes[0] <= most_items(facts) && bits_for(sizes[1]) <= other.most_leaf_bits() &&
           (!other.unrolls || sizes[0] >= least_items_to_unroll);
  });
}

std::vector<Shape> shapes_for(const Facts& facts, const Sizes& sizes = {}) {
  const Tuning tuning = tuning_for(facts, sizes);
  const std::int64_t limit = floor_power(facts.group_limit);
  const std::int64_t items = std::min(std::int64_t{1} << tuning.item_bits, most_items(facts));
  // Teams need barriers, and a processor's threads are kept busy without them.
  const bool teams = !(facts.is_cpu() && facts.slow_barriers);
  std::vector<Shape> shapes;
  if (items > 1) {
    shapes.push_back({"tuned", items, teams, tuning.unrolls && items >= least_items_to_unroll,
                      tuning.efficiency});
  }
  if (limit > 1)
    shapes.push_back(
        {"portable", std::min<std::int64_t>(32, limit), false, false, tuning.efficiency / 8});
  shapes.push_back({"single", 1, false, false, tuning.single_efficiency});
  return shapes;
}

std::vector<plugin::Variant> variants(const Facts& facts, std::string_view program) {
  const bool fused = program.find(':') != std::string_view::npos;
  const std::string generator = fused ? ew::generator_fingerprint(facts) : "";
  std::vector<plugin::Variant> offered;
  for (const Shape& shape : shapes_for(facts)) {
    offered.push_back({std::string(shape.name),
                       source_for(facts, shape, program).fingerprint() + generator + '/' +
                           std::to_string(shape.items),
                       0, facts.speed(false) * shape.efficiency});
    if (shape.name != "tuned") continue;
    offered.back().tuning = "reduce";
    offered.back().shapes = sizes_to_try(facts, shape);
  }
  return offered;
}

using Form = std::array<int, field_count>;

std::int64_t packed(const Form& form) {
  std::int64_t fields = 0;
  for (std::size_t i = 0; i < form.size(); ++i) fields |= std::int64_t{form[i]} << (4 * i);
  return fields;
}

/// As fused.cl reads it.
std::vector<std::int64_t> table_for(const plugin::Task& task, ew::Steps steps) {
  std::vector<std::int64_t> table;
  for (int k = 1; k < task.operand_count(); ++k) {
    const locum_operand& array = task.operand(k);
    table.insert(table.end(), {array.offset, array.strides[0], array.strides[1]});
  }
  for (int axis = task.operand(1).rank - 1; axis >= 2; --axis) {
    table.push_back(task.operand(1).shape[axis]);
    for (int k = 1; k < task.operand_count(); ++k) table.push_back(task.operand(k).strides[axis]);
  }
  ew::append_numbers(steps, table);
  return table;
}

class Passes {
 public:
  Passes(Launcher& device, const Shape& shape, std::int64_t items, const plugin::Task& task,
         ew::Steps steps)
      : device_(device),
        shape_(shape),
        task_(task),
        params_(task.params<locum_reduce_params>()),
        table_(steps.empty() ? nullptr : device.table(table_for(task, steps))),
        x_(plugin::lead_of(task)),
        lines_(x_.shape[0] * x_.shape[1]),
        span_(params_.span == 0 ? LOCUM_REDUCE_MOST : params_.span) {
    form_[operation] = params_.operation;
    form_[skip_nan] = params_.skip_nan;
    form_[columnar] =
        x_.shape[1] > 1 && std::abs(x_.strides[1]) < std::abs(x_.strides[x_.rank - 1]);
    form_[item_bits] = bits_for(items);
  }

  void run() {
    std::int64_t length = table_ != nullptr ? params_.count : x_.shape[2];
    void* states = x_.buffer;  // The first pass reads none, but needs some buffer as the argument.
    if (params_.span == 0 && length <= LOCUM_REDUCE_DEPTH / 2) return run_short_lines(length);
    for (int left = bits_for(std::min(length, span_)); lines_ > 0; form_[from_states] = 1) {
      const int bits =
          params_.tree != 0 && form_[from_states] == 0 ? take_sections(left) : take_runs(left);
      const std::int64_t runs =
          std::max<std::int64_t>(1, divide_up(length, std::int64_t{1} << bits));
      left -= bits;
      form_[writes] = left > 0 ? writes_states : params_.span != 0 ? writes_words : writes_results;
      void* out = left > 0 ? device_.scratch(lines_ * runs * state_bytes) : task_.operand(0).buffer;
      launch(states, out, length, lines_ * runs);
      if (left <= 0) return;
      states = out;
      length = runs;
    }
  }

 private:
  static constexpr int lane_bits_of_tree = bits_for(LOCUM_REDUCE_LANES);
  static constexpr int depth_bits_of_tree = bits_for(LOCUM_REDUCE_DEPTH);

  int run_bits() const { return form_[team_bits] + form_[leaf_bits] + form_[depth_bits]; }

  void run_short_lines(std::int64_t length) {
    form_[depth_bits] = std::max(bits_for(length), 2);
    form_[writes] = writes_short_lines;
    const std::int64_t leaves = divide_up(lines_, LOCUM_REDUCE_DEPTH >> form_[depth_bits]);
    // A small task takes few turns, to reach every compute unit. Two at least, so that proofs loop.
    form_[leaf_bits] = std::clamp(bits_for(leaves / (8192 * device_.facts().compute_units)), 1, 3);
    launch(x_.buffer, task_.operand(0).buffer, length, divide_up(leaves, 1 << form_[leaf_bits]));
  }

  /// Blocks past the end would add nothing, so a short line gets only the subtree that holds it.
  int take_sections(int bits) {
    const int kept =
        std::clamp(bits, depth_bits_of_tree + lane_bits_of_tree, bits_for(LOCUM_REDUCE_SECTION));
    form_[depth_bits] = depth_bits_of_tree;
    form_[lane_bits] = lane_bits_of_tree;
    form_[team_bits] = shape_.teams ? std::min(form_[item_bits], kept - depth_bits_of_tree) : 0;
    form_[leaf_bits] = kept - depth_bits_of_tree - form_[team_bits];
    if (form_[leaf_bits] > shape_.most_leaf_bits()) {
      throw plugin::Failure(LOCUM_LAUNCH_REFUSED, "the kernel's work-groups are too small");
    }
    return run_bits();
  }

  /// Runs of at most 2^`bits`.
  int take_runs(int bits) {
    constexpr int warp_bits = 5;
    constexpr int lone_leaf_bits = 6;
    const bool first = form_[from_states] == 0;
    Tuning tuning = tuning_for(device_.facts(), device_.sizes());
    if (!first)
      tuning.abreast_bits = 3;  // States are few, so large teams matter more than wide reads.
    form_[depth_bits] = first ? std::min(bits, depth_bits_of_tree) : 0;
    const int leaves = bits - form_[depth_bits];
    const int abreast =
        form_[columnar] != 0 ? std::min(bits_for(x_.shape[1]), tuning.abreast_bits) : 0;
    const int lanes = std::max(warp_bits - abreast, 0);
    // An item takes several leaves, unless its neighbours would then be reading far away.
    const int wanted = std::max(std::min({leaves, lanes, tuning.sharing_bits}),
                                leaves - (first ? tuning.leaf_bits : 1));
    form_[team_bits] = shape_.teams ? std::clamp(form_[item_bits] - abreast, 0, wanted) : 0;
    form_[leaf_bits] =
        std::min(leaves - form_[team_bits], shape_.teams ? tuning.leaf_bits : lone_leaf_bits);
    form_[lane_bits] = first ? std::min(form_[team_bits], lanes) : 0;
    return run_bits();
  }

  void launch(void* states, void* out, std::int64_t length, std::int64_t slots) {
    Arguments arguments;
    for (int i = 1; i < task_.operand_count(); ++i) {
      const locum_operand& input = task_.operand(i);
      if (table_ != nullptr) {
        arguments.buffer(input.buffer);
      } else {
        arguments.operand(input).numbers({input.strides[0], input.strides[1], input.strides[2]});
      }
    }
    if (table_ != nullptr) arguments.buffer(table_).numbers({x_.rank - 2, params_.first});
    const locum_operand& results = task_.operand(0);
    arguments.buffer(states).buffer(out);
    arguments.numbers({results.offset, results.strides[0], results.strides[1], lines_, x_.shape[1],
                       length, span_, params_.ddof, packed(form_)});
    const std::int64_t items = std::int64_t{1} << form_[item_bits];
    device_.launch(arguments, divide_up(slots, items >> form_[team_bits]), items);
  }

  Launcher& device_;
  const Shape& shape_;
  const plugin::Task& task_;
  locum_reduce_params params_;
  void* table_;  ///< Null without an expression.
  const locum_operand& x_;
  std::int64_t lines_;
  std::int64_t span_;
  Form form_{};
};

void run(Launcher& device, std::string_view variant, const plugin::Task& task) {
  const Shape shape = named(shapes_for(device.facts(), device.sizes()), variant);
  const auto steps = plugin::steps_in(task.param_bytes().subspan(sizeof(locum_reduce_params)));
  device.facts().require_arguments(task.operand_count() + 13);
  const std::int64_t limit = device.use_for_program(
      [&] { return source_for(device.facts(), shape, task.program(), steps); });
  Passes(device, shape, std::min(shape.items, floor_power(limit)), task, steps).run();
}

}  // namespace
}  // namespace reduction

const Kernel reduce{LOCUM_REDUCE_KERNEL, reduction::variants, reduction::run};
const Kernel reduce2{LOCUM_REDUCE2_KERNEL, reduction::variants, reduction::run};

}  // namespace locum::opencl
