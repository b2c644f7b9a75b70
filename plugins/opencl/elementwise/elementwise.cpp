// Launches an expression's program. Variants differ in their work-groups, and may share a source.
#include "elementwise/generator.hpp"
#include "kernel.hpp"
#include "locum/text.hpp"
#include "tuning.hpp"

namespace locum::opencl {
namespace ew {
namespace {

struct Shape {
  std::string_view name;
  std::int64_t items;
  std::int64_t width;   ///< Elements that an item loads at a time, if the expression is short.
  std::int64_t rounds;  ///< The most such loads for one item.
  double efficiency;
};

struct Tuning {
  Shape tuned;
  double single_efficiency;
};

constexpr std::array<TuningRow<Tuning>, 3> tunings{{
    {"nvidia", {{"tuned", 128, 4, 8, 1}, 0.01}},
    {"gpu", {{"tuned", 128, 2, 8, 1}, 0.01}},
    {"cpu", {{"tuned", 16, 1, 32, 1}, 1}},
}};

std::vector<Shape> shapes_for(const Facts& facts) {
  auto [tuned, single_efficiency] = tuning_in(tunings, facts);
  tuned.items = std::min(tuned.items, facts.group_limit);
  const Shape single{"single", 1, 1, 256, single_efficiency};
  if (facts.group_limit == 1) return {single};
  return {tuned, {"portable", std::min<std::int64_t>(32, facts.group_limit), 1, 16, 0.5}, single};
}

std::vector<plugin::Variant> variants(const Facts& facts, std::string_view program) {
  const bool f64 = key_needs_doubles(program);
  facts.require(f64);
  // The program's key already identifies the steps.
  const std::string fingerprint = generator_fingerprint(facts);
  std::vector<plugin::Variant> offered;
  for (const Shape& shape : shapes_for(facts)) {
    // Memory sets the pace, at about a quarter of the arithmetic's.
    offered.push_back({std::string(shape.name),
                       detail::concat(fingerprint, '/', shape.items, '/', shape.width), 0,
                       facts.speed(f64) * shape.efficiency / 4});
  }
  return offered;
}

/// Fills in the offsets and axes, as run.cl reads them. Returns the rank.
std::int64_t append_layout(const plugin::Task& task, std::vector<std::int64_t>& table) {
  const locum_operand& output = task.operand(0);
  bool dense = output.rank == 1;
  for (int k = 0; k < task.operand_count(); ++k) {
    table.push_back(task.operand(k).offset);
    dense = dense && task.operand(k).strides[0] == 1;
  }
  if (dense) return 0;
  for (int axis = output.rank - 1; axis >= 0; --axis) {
    table.push_back(output.shape[axis]);
    table.push_back(static_cast<std::int64_t>(UINT64_MAX / output.shape[axis]));
    for (int k = 0; k < task.operand_count(); ++k) table.push_back(task.operand(k).strides[axis]);
  }
  return output.rank;
}

/// Whether an int holds each index, and each element's distance from its operand's first.
bool is_narrow(const plugin::Task& task, std::int64_t count) {
  std::int64_t farthest = count;
  for (int k = 0; k < task.operand_count(); ++k) {
    const locum_operand& operand = task.operand(k);
    std::int64_t reach = 0;
    for (int axis = 0; axis < operand.rank; ++axis)
      reach += std::abs(operand.strides[axis] * (operand.shape[axis] - 1));
    farthest = std::max(farthest, reach);
  }
  return farthest <= INT32_MAX;
}

void run(Launcher& device, std::string_view variant, const plugin::Task& task) {
  const Facts& facts = device.facts();
  const std::vector<locum_ew_step> steps = plugin::steps_in(task.param_bytes());
  std::int64_t count = 1;
  for (int axis = 0; axis < task.operand(0).rank; ++axis) count *= task.operand(0).shape[axis];
  if (count == 0) return;
  facts.require_arguments(task.operand_count() + 5);  // With the table and four numbers.

  const Shape shape = named(shapes_for(facts), variant);
  // A long expression hides the wait for memory by itself.
  const std::int64_t width = is_short(steps) ? shape.width : 1;
  const std::int64_t items = std::min(
      shape.items, device.use_for_program([&] { return source_for(facts, steps, width); }));
  // A small task takes few rounds, to reach every compute unit. Two at least, so that proofs loop.
  const auto loops = [](const locum_ew_step& step) {
    return traits_of(step.operation).has_order();
  };
  const bool may_be_cut_short = facts.loop_limit != 0 && std::ranges::any_of(steps, loops);
  const std::int64_t rounds = std::clamp<std::int64_t>(
      count / (items * width * 32 * facts.compute_units), 2, may_be_cut_short ? 2 : shape.rounds);

  std::vector<std::int64_t> table;
  const std::int64_t rank = append_layout(task, table);
  append_numbers(steps, table);
  Arguments arguments;
  for (int k = 0; k < task.operand_count(); ++k) arguments.buffer(task.operand(k).buffer);
  arguments.buffer(device.table(std::move(table)))
      .numbers({count, rank, rounds, is_narrow(task, count)});
  device.launch(arguments, divide_up(count, items * width * rounds), items);
}

}  // namespace
}  // namespace ew

const Kernel elementwise{LOCUM_EW_KERNEL, ew::variants, ew::run};
const Kernel elementwise2{LOCUM_EW2_KERNEL, ew::variants, ew::run};

}  // namespace locum::opencl
