// `Kernel`: reads a user's source, and takes each call from its arguments to its results.
#include <atomic>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "user/launch_stage.hpp"

namespace locum {
namespace user {
namespace {

constexpr std::size_t most_source_bytes = std::size_t{4} << 20;

Source read_source(std::string_view text, const KernelOptions& options) try {
  if (text.size() > most_source_bytes) {
    throw Error(Outcome::bad_argument, "a kernel's source may have at most 4 MiB");
  }
  return {text, {.defines = options.defines}};
} catch (const SourceError& error) {
  throw Error(Outcome::build_failed, error.what());
}

std::string code_key_of(const Signature& kernel, const std::string& text) {
  std::string key = detail::concat(kernel.name, '/', std::hash<std::string>()(text));
  if (kernel.uses_f64) key += "/f64";
  for (const std::string& extension : kernel.extensions) key += '/' + extension;
  return key;
}

detail::KernelState::Example keep_example(const Signature& kernel,
                                          const KernelOptions::Example& example) try {
  CheckedCall call = check_call(kernel, example.size, example.arguments);
  if (call.plan.items() == 0) throw Refusal("it has no work-items");
  std::vector<Array> inputs;
  for (const Input& input : call.inputs)
    copy(input.view(), inputs.emplace_back(input.dtype(), input.shape()));
  return {std::move(call.plan), std::move(inputs)};
} catch (const Refusal& refusal) {
  throw Error(Outcome::bad_argument, detail::concat("the example is wrong: ", refusal.what()));
}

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
  const bool may_stop = control.deadline || control.stop.stop_possible() || control.progress ||
                        kernel.compiled == nullptr || kernel.signature.sees_groups;
  LaunchStage(job, kernel, call.plan, arrays, may_stop).run();
  arrays.write_back(call.plan, inputs);
  return job.finish();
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

KernelState::KernelState(std::string_view source, std::string_view name,
                         const KernelOptions& options, locum_compiled_kernel built)
    : compiled(built), function(options.stand_in), tolerance(options.tolerance) {
  static std::atomic<std::uint64_t> last_serial = 0;
  serial = ++last_serial;
  if (tolerance && !(*tolerance >= 0))
    throw Error(Outcome::bad_argument, "the tolerance must be 0 or more");
  const user::Source read = user::read_source(source, options);
  try {
    signature = read.signature(name);
    text = read.for_device(name);
  } catch (const user::SourceError& error) {
    throw Error(Outcome::bad_argument, error.what());
  }
  code_key = user::code_key_of(signature, text);
  if (options.example) example = user::keep_example(signature, *options.example);
}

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
    call = user::check_call(state_->signature, options, arguments);
  } catch (const user::Refusal& refusal) {
    job.reject(refusal.what());
  }
  if (call.outputs.empty()) return {user::run_on_callers_arrays(job, *state_, call, control)};
  return user::run_with_outputs(job, state_, std::move(call));
}

}  // namespace locum
