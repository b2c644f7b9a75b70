// The C functions for users' own kernels.
#include "handles.hpp"

using namespace locum;
using namespace locum::c;

struct locum_kernel {
  Kernel kernel;
};

namespace {

LaunchOptions launch_options_of(const locum_launch_options* options) {
  const locum_launch_options from = sized(required(options, "the launch's options"));
  if (from.dimensions < 1 || from.dimensions > 3) refuse("a launch needs 1 to 3 dimensions");
  const auto sizes = [&](const std::int64_t* three) {
    return Dims(std::span(three, from.dimensions));
  };
  return {sizes(from.global), from.local[0] == 0 ? Dims() : sizes(from.local), from.separable != 0};
}

Argument argument_of(const locum_argument* given) {
  const locum_argument from = sized(required(given, "an argument"));
  const bool is_local = from.local_count != 0 || from.local_per_item != 0;
  if ((from.array != nullptr) + (from.output != nullptr) + is_local != 1) {
    refuse("an argument must set one of its array, its output and its local counts");
  }
  if (is_local) return Local{from.local_count, from.local_per_item};
  if (from.output != nullptr) {
    const Layout layout = output_of(from.output);
    return Output(layout.shape(), layout.dtype());
  }
  const Input input = input_of(from.array, "an argument");
  return input.resident() != nullptr ? Argument(*input.resident())
                                     : Argument(output_of(from.array));
}

std::vector<Argument> arguments_of(std::size_t count, const locum_argument* const* arguments) {
  std::vector<Argument> all;
  for (std::size_t i = 0; i < count; ++i)
    all.push_back(argument_of(required(arguments, "the list of arguments")[i]));
  return all;
}

/// It releases the context when the last copy goes.
StandIn stand_in_of(const locum_kernel_options& options) {
  const std::shared_ptr<void> context(options.context, [release = options.release](void* held) {
    if (release != nullptr) release(held);
  });
  if (options.stand_in == nullptr) return {};
  return [function = options.stand_in, context](const Dims& global,
                                                std::span<const MutableView> views) {
    std::vector<locum_array> arrays;
    std::vector<const locum_array*> pointers;
    arrays.reserve(views.size());
    for (const MutableView& view : views) {
      arrays.push_back({sizeof(locum_array), view.data(), static_cast<std::int32_t>(view.dtype()),
                        static_cast<std::int32_t>(view.rank()), view.shape().begin(),
                        view.strides().begin(), nullptr});
      pointers.push_back(&arrays.back());
    }
    const std::int32_t code = function(context.get(), static_cast<std::int32_t>(global.size()),
                                       global.begin(), pointers.size(), pointers.data());
    if (code != 0) refuse("the stand-in returned " + std::to_string(code));
  };
}

KernelOptions kernel_options_of(const locum_kernel_options& from) {
  KernelOptions options{.stand_in = stand_in_of(from)};
  for (auto define = from.defines; define != nullptr && *define != nullptr; ++define) {
    const std::string text = *define;
    const std::size_t equals = text.find('=');
    options.defines[text.substr(0, equals)] =
        equals == std::string::npos ? "1" : text.substr(equals + 1);
  }
  if (from.tolerance != nullptr) options.tolerance = *from.tolerance;
  if (from.example != nullptr) {
    options.example = {launch_options_of(from.example),
                       arguments_of(from.example_count, from.example_arguments)};
  }
  return options;
}

}  // namespace

locum_outcome locum_kernel_create(const char* source, const char* name,
                                  const locum_kernel_options* options, locum_kernel** kernel,
                                  locum_result** result) {
  return guarded(result, [&](locum_result&) {
    if (kernel != nullptr) *kernel = nullptr;
    const KernelOptions chosen = kernel_options_of(sized(options));
    required(kernel, "the place for the kernel");
    *kernel =
        new locum_kernel{{required(source, "the source"), required(name, "the name"), chosen}};
  });
}

void locum_kernel_free(locum_kernel* kernel) { delete kernel; }

int32_t locum_kernel_parameter(const locum_kernel* kernel, size_t index) {
  std::int32_t kind = LOCUM_PARAMETER_NONE;
  guarded(nullptr, [&](locum_result&) {
    const auto uses = detail::parameters_of(required(kernel, "the kernel")->kernel);
    if (index >= uses.size()) return;
    const detail::ParameterUse& use = uses[index];
    kind = use.by_value  ? LOCUM_PARAMETER_VALUE
           : use.local   ? LOCUM_PARAMETER_LOCAL
           : use.written ? LOCUM_PARAMETER_WRITE
                         : LOCUM_PARAMETER_READ;
  });
  return kind;
}

locum_outcome locum_launch(locum_runtime* runtime, const locum_kernel* kernel,
                           const locum_launch_options* options, size_t count,
                           const locum_argument* const* arguments, const locum_call* call,
                           locum_result** result) {
  return guarded(result, [&](locum_result& made) {
    Launch done = required(kernel, "the kernel")
                      ->kernel(runtime_of(runtime), launch_options_of(options),
                               arguments_of(count, arguments), control_of(call));
    made.report = std::move(done.report);
    for (const Resident& output : done.outputs) made.outputs.emplace_back().keep(output);
    if (!done.outputs.empty()) made.value = done.outputs.front();
  });
}

const locum_result* locum_result_output(const locum_result* result, size_t index) {
  if (result == nullptr || index >= result->outputs.size()) return nullptr;
  return &*std::next(result->outputs.begin(), static_cast<std::ptrdiff_t>(index));
}
