#include "handles.hpp"

#include <cmath>
#include <cstddef>

#include "platform/paths.hpp"

// A field added in tail padding would not change struct_size, and would read old callers' garbage.
#define LOCUM_ENDS_WITH(Struct, last)                                                      \
  static_assert(offsetof(Struct, last) + sizeof(decltype(Struct::last)) == sizeof(Struct), \
                #Struct " must end with " #last ", and fill any padding with a reserved field")
LOCUM_ENDS_WITH(locum_array, resident);
LOCUM_ENDS_WITH(locum_call, context);
LOCUM_ENDS_WITH(locum_runtime_options, reserved);
LOCUM_ENDS_WITH(locum_profile_options, left_right);
LOCUM_ENDS_WITH(locum_search_options, reserved);
LOCUM_ENDS_WITH(locum_reduce_options, keep_dims);
LOCUM_ENDS_WITH(locum_gemm_options, trans_b);
LOCUM_ENDS_WITH(locum_launch_options, separable);
LOCUM_ENDS_WITH(locum_argument, local_per_item);
LOCUM_ENDS_WITH(locum_kernel_options, example_count);

namespace locum::c {
namespace {

ArrayView view_of(const locum_array& array) {
  const auto dtype = static_cast<DType>(array.dtype);
  const Dims shape = dims_of(array.shape, array.rank);
  if (array.strides == nullptr) return {array.data, Layout(dtype, shape)};
  return {array.data, Layout(dtype, shape, dims_of(array.strides, array.rank))};
}

std::optional<bool> switch_of(std::int32_t value) {
  if (value < LOCUM_SWITCH_DEFAULT || value > LOCUM_SWITCH_OFF)
    refuse("a switch is not one of the LOCUM_SWITCH_ values");
  return value == LOCUM_SWITCH_DEFAULT ? std::nullopt : std::optional(value == LOCUM_SWITCH_ON);
}

RuntimeOptions options_of(const locum_runtime_options& from) {
  RuntimeOptions options{.strict = switch_of(from.strict),
                         .isolation = switch_of(from.isolation),
                         .use_environment = switch_of(from.use_environment).value_or(true),
                         .cache = switch_of(from.cache).value_or(true)};
  if (from.backend != nullptr) options.backend = from.backend;
  if (from.cache_dir != nullptr) options.cache_dir = os::to_path(from.cache_dir);
  if (from.worker_path != nullptr) options.worker_path = os::to_path(from.worker_path);
  if (from.timeout != 0) options.timeout = from.timeout;
  if (from.threads != 0) options.threads = from.threads;
  if (from.log_level != 0)
    options.log_level = static_cast<LogLevel>(std::clamp(from.log_level, 0, 6));
  if (from.plugin_path != nullptr) {
    auto& folders = options.plugin_path.emplace();
    for (auto folder = from.plugin_path; *folder != nullptr; ++folder)
      folders.push_back(os::to_path(*folder));
  }
  if (from.log != nullptr) {
    options.log_sink = [log = from.log, context = from.log_context](LogLevel level,
                                                                    std::string_view text) {
      log(context, static_cast<std::int32_t>(level), std::string(text).c_str());
    };
  }
  return options;
}

/// The elements, and a layout that lasts as long as the result.
std::pair<const void*, const Layout*> array_named(const locum_result& result,
                                                  const std::string& name, const Control& control) {
  if (name == "value" && result.value) return {result.value->view(control).data(), &*result.value};
  const auto found = result.arrays.find(name);
  if (found == result.arrays.end()) refuse("the result has no array '" + name + "'");
  return {found->second.first.data(), &found->second.first};
}

/// Fills as much of the caller's struct as it has.
void describe(locum_array& array, const void* data, const Layout& layout) {
  const locum_array filled{array.struct_size,
                           data,
                           static_cast<std::int32_t>(layout.dtype()),
                           static_cast<std::int32_t>(layout.rank()),
                           layout.shape().begin(),
                           nullptr,
                           nullptr};
  std::memcpy(&array, &filled, std::min(sizeof filled, array.struct_size));
}

}  // namespace

void refuse(const std::string& message) { throw Error(Outcome::bad_argument, message); }

Dims dims_of(const std::int64_t* values, std::int32_t rank) {
  if (rank < 0) refuse("an array's rank is negative");
  if (rank > 0) required(values, "an array's shape");
  return Dims(std::span(values, static_cast<std::size_t>(rank)));
}

locum_outcome guarded(locum_result** result,
                      const std::function<void(locum_result&)>& body) noexcept try {
  if (result != nullptr) *result = nullptr;
  auto made = std::make_unique<locum_result>();
  locum_outcome outcome = LOCUM_OK;
  try {
    body(*made);
  } catch (const Error& error) {
    outcome = static_cast<locum_outcome>(error.outcome());
    made->message = error.what();
    made->report = error.report();
    made->output_committed = error.output_committed();
  } catch (const std::exception& error) {  // What else is thrown is for want of some resource.
    outcome = LOCUM_OUT_OF_MEMORY;
    made->message = error.what();
  }
  if (result != nullptr) *result = made.release();
  return outcome;
} catch (...) {
  return LOCUM_OUT_OF_MEMORY;
}

Runtime& runtime_of(locum_runtime* runtime) { return required(runtime, "the runtime")->runtime; }

Control control_of(const locum_call* call) {
  const locum_call from = sized(call);
  Control control;
  if (!(from.seconds >= 0)) refuse("a call's seconds must not be negative");
  if (from.seconds > 0 && from.seconds < 1e9) {
    control.deadline = std::chrono::steady_clock::now() +
                       std::chrono::nanoseconds(std::llround(from.seconds * 1e9));
  }
  if (from.stop != nullptr) control.stop = from.stop->source.get_token();
  if (from.progress != nullptr) control.progress = std::bind_front(from.progress, from.context);
  return control;
}

Input input_of(const locum_array* array, const char* name) {
  const locum_array from = sized(required(array, name));
  if (from.resident == nullptr) return view_of(from);
  if (!from.resident->value) refuse(std::string(name) + " names a result that has no value");
  return *from.resident->value;
}

MutableView output_of(const locum_array* array) {
  const locum_array from = sized(array);
  if (from.resident != nullptr) refuse("a resident array cannot be written");
  return {const_cast<void*>(from.data), view_of(from)};
}

}  // namespace locum::c

using namespace locum;
using namespace locum::c;

// Both are views of string literals, so they end in a zero.
const char* locum_version() { return version().data(); }

const char* locum_outcome_name(locum_outcome outcome) {
  return outcome < LOCUM_OK || outcome > LOCUM_TIMED_OUT
             ? "unknown"
             : to_string(static_cast<Outcome>(outcome)).data();
}

const char* locum_result_message(const locum_result* result) {
  return result == nullptr ? "out of memory" : result->message.c_str();
}

const char* locum_result_json(const locum_result* result) {
  if (result == nullptr) return "null";
  const locum_outcome outcome = guarded(nullptr, [&](locum_result&) {
    std::call_once(result->json_made, [&] {
      if (result->json.empty()) result->json = to_json(result->report);
    });
  });
  return outcome == LOCUM_OK ? result->json.c_str() : "null";
}

const char* locum_result_device(const locum_result* result) {
  return result == nullptr ? "" : result->report.device.c_str();
}

int32_t locum_result_output_committed(const locum_result* result) {
  return result != nullptr && result->output_committed;
}

locum_outcome locum_result_array(const locum_result* result, const char* name, locum_array* array,
                                 const locum_call* call, locum_result** reading) {
  return guarded(reading, [&](locum_result& made) {
    sized(required(array, "the array"));
    const auto [data, layout] =
        array_named(*required(result, "the result"), required(name, "the name"), control_of(call));
    made.report = result->value ? result->value->report() : result->report;
    describe(*array, data, *layout);
  });
}

locum_outcome locum_result_layout(const locum_result* result, locum_array* array) {
  return guarded(nullptr, [&](locum_result&) {
    sized(required(array, "the array"));
    const std::optional<Resident>& value = required(result, "the result")->value;
    if (!value) refuse("the result has no value");
    describe(*array, nullptr, *value);
  });
}

void locum_result_free(locum_result* result) { delete result; }

locum_stop* locum_stop_create() {
  locum_stop* stop = nullptr;
  guarded(nullptr, [&](locum_result&) { stop = new locum_stop; });
  return stop;
}

void locum_stop_request(locum_stop* stop) {
  if (stop != nullptr) stop->source.request_stop();
}

void locum_stop_free(locum_stop* stop) { delete stop; }

locum_outcome locum_runtime_create(const locum_runtime_options* options, locum_runtime** runtime,
                                   locum_result** result) {
  return guarded(result, [&](locum_result&) {
    *required(runtime, "the place for the runtime") = nullptr;
    const locum_runtime_options given = sized(options);
    if (given.reserved != 0) refuse("the options' reserved field is not 0");
    *runtime = new locum_runtime{switch_of(given.deferred).value_or(false)
                                     ? Runtime(options_of(given), Deferred())
                                     : Runtime(options_of(given))};
  });
}

void locum_runtime_free(locum_runtime* runtime) { delete runtime; }
