// Users' own kernels on an OpenCL device.
#include <chrono>

#include "api.hpp"
#include "embedded.hpp"
#include "locum/text.hpp"
#include "user/build_log.hpp"
#include "user/groups.hpp"

namespace locum::opencl {
namespace users {
namespace {

/// A driver may refuse groups that it claims to take, so each variant has smaller ones.
struct Shape {
  std::string_view name;
  std::int64_t items;
};

std::vector<Shape> shapes_for(const Facts& facts, std::string_view program) {
  if (program.find("/fixed=") != std::string_view::npos) return {{"tuned", 256}};
  std::vector<Shape> shapes;
  if (facts.most_items > 1) shapes.push_back({"tuned", 256});
  for (const Shape& shape : {Shape{"portable", 64}, Shape{"small", 8}}) {
    if (shape.items < facts.most_items) shapes.push_back(shape);
  }
  shapes.push_back({"single", 1});
  return shapes;
}

void require_extensions(const Facts& facts, std::string_view program) {
  program.remove_prefix(program.find('/'));  // The kernel's name may start with "cl_" too.
  for (std::size_t at = 0; (at = program.find("/cl_", at)) != std::string_view::npos;) {
    ++at;
    const std::string_view name = program.substr(at, program.find('/', at) - at);
    if (!facts.has_extension(name)) {
      throw plugin::Failure(LOCUM_UNSUPPORTED, detail::concat("the device lacks ", name));
    }
  }
}

std::vector<plugin::Variant> variants(const Facts& facts, std::string_view program) {
  const bool f64 = program.find("/f64/") != std::string_view::npos || program.ends_with("/f64");
  facts.require(f64);
  require_extensions(facts, program);
  const std::string fingerprint = Source::bare("").add(embedded::user_hooks).fingerprint();
  std::vector<plugin::Variant> offered;
  for (const Shape& shape : shapes_for(facts, program)) {
    const double busy = facts.is_cpu() ? 1 : std::min(1.0, static_cast<double>(shape.items) / 64);
    offered.push_back({std::string(shape.name), fingerprint, 0, facts.speed(f64) * busy / 4});
  }
  return offered;
}

/// One task, from its parameters to its last launch.
class UsersLaunch {
 public:
  UsersLaunch(Launcher& device, const plugin::Task& task)
      : device_(device),
        task_(task),
        launch_(task.params<locum_user_launch>()),
        arguments_(launch_.argument_count) {
    const auto rest = task.param_bytes().subspan(sizeof launch_);
    const auto listed = std::as_writable_bytes(std::span(arguments_));
    std::ranges::copy(rest.first(listed.size()), listed.begin());
    text_ = {reinterpret_cast<const char*>(rest.data()) + listed.size(),
             rest.size() - listed.size()};
  }

  void run(std::string_view variant) {
    const Facts& facts = device_.facts();
    require_constant_memory();
    const Shape shape = named(shapes_for(facts, task_.program()), variant);
    const bool loops = !has(LOCUM_USER_SEES_GROUPS) && !facts.is_cpu() && shape.name == "tuned";
    const std::int64_t most_rounds = loops ? 8 : 1;
    const ProgramLimits own = build(most_rounds);
    // NVIDIA's driver takes larger groups than it says a kernel can have, so it gets to decide.
    const std::int64_t items =
        has(LOCUM_USER_FIXED_GROUP) ? facts.most_items : std::min(shape.items, own.items);
    local_ = group_for(launch_, arguments_, {items, facts.item_limits, own.spare_local_bytes},
                       facts.is_cpu());
    rounds_ = rounds_for(launch_, local_, most_rounds, facts.compute_units);
    local_[axis_of_rounds(launch_)] *= rounds_;
    for (int d = 0; d < 3; ++d) groups_[d] = divide_up(launch_.global[d], local_[d]);
    const locum_user_coverage coverage = coverage_of(groups_, local_, launch_.sample_items);
    prepare_outputs(coverage);
    device_.ran_as(variant);
    for (int i = 0; i < 3; ++i) run_groups(coverage.first_group[i], coverage.group_count[i]);
  }

 private:
  bool has(std::uint32_t flag) const { return (launch_.flags & flag) != 0; }

  ProgramLimits build(std::int64_t most_rounds) const {
    Source source = Source::bare("locum_run");
    source.define("LOCUM_WIDE", std::ranges::max(launch_.global) >= 1LL << 31)
        .define("LOCUM_MOST_ROUNDS", most_rounds)
        .define("LOCUM_AXIS", most_rounds > 1 ? axis_of_rounds(launch_) : 0)
        .define("LOCUM_LOOPS_ARE_LIMITED", device_.facts().loop_limit > 0)
        .add(embedded::user_hooks)
        .add(text_);
    try {
      return device_.build(source);
    } catch (const plugin::Failure& failure) {
      throw plugin::Failure(failure.outcome(), with_users_lines(failure.what(), source.text()),
                            failure.code(), failure.flags());
    }
  }

  void require_constant_memory() const {
    std::int64_t bytes = 0;
    for (const locum_user_argument& argument : arguments_) {
      if (argument.kind == LOCUM_USER_CONSTANT) bytes = std::max(bytes, argument.bytes);
    }
    if (bytes <= device_.facts().constant_bytes) return;
    throw plugin::Failure(LOCUM_UNSUPPORTED,
                          detail::concat("an argument needs ", bytes,
                                         " bytes of constant memory, and the device has ",
                                         device_.facts().constant_bytes),
                          0, LOCUM_STATUS_THIS_TASK_ONLY);
  }

  void prepare_outputs(const locum_user_coverage& coverage) {
    const bool proof = has(LOCUM_USER_PROOF);
    if (proof) {
      device_.write(task_.operand(task_.operand_count() - 1).buffer,
                    std::as_bytes(std::span(&coverage, 1)));
    }
    const std::int64_t items = proof ? 0 : product(std::to_array(launch_.global));
    for (const locum_user_argument& one : arguments_) {
      if (one.kind != LOCUM_USER_GLOBAL || task_.operand(one.operand).access != LOCUM_WRITE)
        continue;
      const std::int64_t covered = items * one.bytes_per_item;
      device_.zero(task_.operand(one.operand).buffer, covered, one.bytes - covered);
    }
  }

  /// A separable kernel's launches start at a group for each compute unit, and grow while they are
  /// quick. Nothing is remembered, because the next call's arguments may make it far heavier.
  void run_groups(std::int64_t first, std::int64_t count) {
    constexpr double target_seconds = 0.05;
    // Some devices count work-items in 32 bits, whatever they claim.
    const std::int64_t countable = std::max<std::int64_t>((1LL << 31) / product(local_), 1);
    const bool paced = has(LOCUM_USER_SEPARABLE);
    const std::int64_t fewest = std::min(device_.facts().compute_units, countable);
    // An eighth at most, since the groups to come may be heavier than those that were timed.
    const std::int64_t most = paced ? std::clamp(count / 8, fewest, countable) : countable;
    std::int64_t next = paced ? fewest : most;
    for (const std::int64_t end = first + count; first < end;) {
      const auto start = std::chrono::steady_clock::now();
      const Box box = box_at(groups_, first, std::min(next, end - first));
      launch_box(box);
      first += product(box.count);
      if (!paced || first == end) continue;
      device_.wait(static_cast<double>(first) / static_cast<double>(product(groups_)));
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      const double fitting =
          static_cast<double>(product(box.count)) * target_seconds / took.count();
      const double grown = std::min(fitting, 4 * static_cast<double>(next));
      next = std::clamp(static_cast<std::int64_t>(grown), fewest, most);
    }
  }

  void launch_box(const Box& box) {
    Grid grid{.dimensions = launch_.dimensions, .local = local_};
    grid.local[axis_of_rounds(launch_)] /= rounds_;
    Triple last{};
    for (int d = 0; d < 3; ++d) {
      grid.offset[d] = box.first[d] * local_[d];
      grid.global[d] = box.count[d] * grid.local[d];
      last[d] = grid.offset[d] + grid.global[d] - 1;
    }
    Arguments arguments = users_arguments();
    for (const Triple& three : {std::to_array(launch_.global), groups_, box.first, last}) {
      arguments.numbers({three[0], three[1], three[2]});
    }
    device_.launch(arguments.numbers({rounds_}), grid, launch_.value_sum);
  }

  Arguments users_arguments() const {
    Arguments all;
    for (const locum_user_argument& one : arguments_) {
      if (one.kind == LOCUM_USER_VALUE) {
        all.raw(one.value, one.bytes);
      } else if (one.kind == LOCUM_USER_LOCAL) {  // OpenCL refuses none.
        all.raw(nullptr,
                std::max<std::int64_t>(one.bytes + one.bytes_per_item * product(local_), 1));
      } else {
        all.buffer(task_.operand(one.operand).buffer);
      }
    }
    return all;
  }

  Launcher& device_;
  const plugin::Task& task_;
  locum_user_launch launch_;
  std::vector<locum_user_argument> arguments_;
  std::string_view text_;
  Triple local_{};  ///< What a group covers in all of its rounds.
  std::int64_t rounds_ = 1;
  Triple groups_{};
};

void run(Launcher& device, std::string_view variant, const plugin::Task& task) {
  UsersLaunch(device, task).run(variant);
}

}  // namespace
}  // namespace users

const Kernel user{LOCUM_USER_KERNEL, users::variants, users::run};

}  // namespace locum::opencl
