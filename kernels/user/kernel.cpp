// `Kernel`: takes each call from its arguments to its results.
#include "internal/layouts.hpp"
#include "locum/elementwise.hpp"
#include "user/launch_stage.hpp"

namespace locum {
namespace user {
namespace {

Job job_for(Runtime& runtime, const Control& control, const Signature& kernel,
            std::span<const Argument> arguments) {
  std::optional<DType> dtype;
  std::vector<Dims> shapes;
  const auto note = [&]<class T>(const T& value) {
    if constexpr (std::derived_from<T, Layout>) {
      dtype = dtype.value_or(value.dtype());
      shapes.push_back(value.shape());
    }
  };
  for (const Argument& argument : arguments) std::visit(note, argument.value());
  return {runtime, control, kernel.name, dtype.value_or(DType::f32), std::move(shapes)};
}

Report run_on_callers_arrays(Job& job, const detail::KernelState& kernel, const CheckedCall& call,
                             const Control& control) {
  std::vector<ArrayView> inputs;
  inputs.reserve(call.inputs.size());
  for (const Input& input : call.inputs) inputs.push_back(job.use(input));
  const Arrays arrays(call.plan, inputs, {}, false);
  const auto run = [&](bool protect) {
    LaunchStage(job, kernel, call.plan, arrays, protect).run();
    arrays.write_back(call.plan, inputs);
    return job.finish();
  };
  if (!control.progress) {
    return run(control.deadline || control.stop.stop_possible() || kernel.compiled == nullptr ||
               kernel.signature.sees_groups);
  }
  // The callback may fail the call even as it hears that all is done.
  const Arrays before(call.plan, inputs, {}, true);
  try {
    return run(false);
  } catch (...) {
    before.write_back(call.plan, inputs);
    throw;
  }
}

// The caller's arrays are written last, because a rebuild starts from a copy of them as they were.
Launch run_with_outputs(Job& job, const std::shared_ptr<const detail::KernelState>& kernel,
                        CheckedCall call) {
  const auto plan = std::make_shared<const Plan>(std::move(call.plan));
  const auto remake = [kernel, plan](Job& in, std::span<const ArrayView> inputs,
                                     std::span<const MutableView> outputs) {
    Arrays arrays(*plan, inputs, outputs, true);
    LaunchStage(in, *kernel, *plan, arrays, false).run();
    return arrays;
  };
  Arrays written;
  std::vector<ArrayView> views;
  const auto make = [&](Job& in, std::span<const ArrayView> inputs,
                        std::span<const MutableView> outputs) {
    views.assign(inputs.begin(), inputs.end());
    written = remake(in, inputs, outputs);
  };
  Launch done;
  done.outputs = detail::produce_several(job, call.inputs, call.outputs, make, remake, done.report);
  written.write_back(*plan, views);
  return done;
}

}  // namespace
}  // namespace user

namespace detail {

Kernel compiled_kernel(std::string_view source, std::string_view name,
                       locum_compiled_kernel compiled, std::optional<double> tolerance) {
  return KernelState::wrap(std::make_shared<const KernelState>(
      source, name, KernelOptions{.tolerance = tolerance}, compiled));
}

std::vector<ParameterUse> parameters_of(const Kernel& kernel) {
  using Kind = user::Parameter::Kind;
  std::vector<ParameterUse> uses;
  for (const user::Parameter& one : KernelState::of(kernel).signature.parameters) {
    uses.push_back({one.name, one.dtype, one.kind == Kind::value, one.kind == Kind::write,
                    one.kind == Kind::local});
  }
  return uses;
}

}  // namespace detail

Kernel::Kernel(std::string_view source, std::string_view name, const KernelOptions& options)
    : state_(std::make_shared<const detail::KernelState>(source, name, options, nullptr)) {}

Launch Kernel::operator()(Runtime& runtime, const LaunchOptions& options,
                          std::span<const Argument> arguments, const Control& control) const {
  Job job = user::job_for(runtime, control, state_->signature, arguments);
  user::CheckedCall call;
  try {
    call = state_->check(options, arguments);
  } catch (const user::Refusal& refusal) {
    job.reject(refusal.what());
  }
  // The user's code indexes from a buffer's start, so a view gets a buffer of its own.
  for (Input& input : call.inputs) {
    if (input.resident() != nullptr && !detail::is_whole(*input.resident()))
      input = evaluate(runtime, input, {control});
  }
  if (call.outputs.empty()) return {user::run_on_callers_arrays(job, *state_, call, control)};
  return user::run_with_outputs(job, state_, std::move(call));
}

}  // namespace locum
