// The runtime, and how errors, the log and Ctrl-C cross between it and Python.
#include "native.hpp"
#include "platform/paths.hpp"

namespace locum::python {
namespace {

using Clock = std::chrono::steady_clock;

thread_local LogFailure* innermost = nullptr;

// A driver's text need not be UTF-8.
nb::object text_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::object hook(const char* name) { return nb::module_::import_("locum._hooks").attr(name); }

void log_line(LogLevel level, std::string_view message) {
  const ExitDelay delay;
  if (exit_has_begun() || !nb::is_alive()) return;
  const nb::gil_scoped_acquire held;
  try {
    hook("log")(static_cast<int>(level), text_of(message));
  } catch (nb::python_error& error) {
    if (!LogFailure::keep()) error.discard_as_unraisable("locum's log");
  }
}

void translate(const std::exception_ptr& thrown, void*) {
  const ModuleEntry entry;
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object made =
        hook("error")(std::string(to_string(error.outcome())), text_of(error.what()),
                      to_json(error.report()), error.output_committed());
    PyErr_SetObject(made.type().ptr(), made.ptr());
  }
}

template <class T, class From = T>
void take(const nb::dict& given, const char* name, std::optional<T>& option) {
  if (!given[name].is_none()) option = static_cast<T>(nb::cast<From>(given[name]));
}

RuntimeOptions options_of(const nb::dict& given) {
  RuntimeOptions options{.use_environment = nb::cast<bool>(given["use_environment"]),
                         .cache = nb::cast<bool>(given["cache"]),
                         .worker_path = nb::cast<std::string>(given["worker_path"]),
                         .log_sink = log_line};
  take(given, "backend", options.backend);
  take(given, "strict", options.strict);
  take(given, "threads", options.threads);
  take(given, "timeout", options.timeout);
  take(given, "isolation", options.isolation);
  if (!given["cache_dir"].is_none()) {
    options.cache_dir = os::to_path(nb::cast<std::string>(given["cache_dir"]));
  }
  take<LogLevel, int>(given, "log_level", options.log_level);
  if (!given["plugin_path"].is_none()) {
    const auto folders = nb::cast<std::vector<std::string>>(given["plugin_path"]);
    std::ranges::transform(folders, std::back_inserter(options.plugin_path.emplace()), os::to_path);
  }
  return options;
}

}  // namespace

LogFailure::LogFailure() : outer_(std::exchange(innermost, this)) {}

LogFailure::~LogFailure() { innermost = outer_; }

bool LogFailure::keep() {
  if (innermost == nullptr) return false;
  if (!innermost->raised_) innermost->raised_ = std::current_exception();
  return true;
}

void LogFailure::rethrow() {
  if (innermost != nullptr && innermost->raised_) std::rethrow_exception(innermost->raised_);
}

Call::Call(nb::handle call) : runtime_(nb::cast<Runtime&>(call[0])) {
  const auto start = Clock::now();
  const double seconds = nb::cast<double>(call[1]);
  if (seconds < 1e9)
    control_.deadline = start + std::chrono::nanoseconds(static_cast<std::int64_t>(seconds * 1e9));
  // Taking the GIL can mean waiting for another thread, so it is done only now and then.
  control_.progress = [progress = nb::handle(call[2]), last = start](double fraction) mutable {
    if (exit_has_begun()) throw Error(Outcome::cancelled, "the interpreter is exiting");
    LogFailure::rethrow();
    const bool last_call = fraction >= 1 && !progress.is_none();
    if (!last_call && Clock::now() - last < std::chrono::milliseconds(50)) return;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress.is_none()) progress(fraction);
    last = Clock::now();
  };
}

}  // namespace locum::python

NB_MODULE(_native, module) {
  using namespace locum;
  using namespace locum::python;
  nb::set_leak_warnings(false);  // They are printed, and a host may keep a runtime to the end.
  nb::register_exception_translator(translate);
  module.attr("version") = std::string(version());

  nb::class_<Runtime>(module, "Runtime")
      .def("__init__", [](Runtime* self, const nb::dict& options) {
        const ModuleEntry entry;
        new (self) Runtime(LogFailure::raised_after([&] {
          return nb::cast<bool>(options["deferred"]) ? Runtime(options_of(options), Deferred())
                                                     : Runtime(options_of(options));
        }));
      });
  define(module, "devices", [](nb::handle call) {
    return Call(call).run(
        [](Runtime& runtime, const Control& control) { return to_json(runtime.devices(control)); });
  });
  define(module, "wait", [](nb::handle call) {
    Call(call).run(
        [](Runtime& runtime, const Control& control) { return runtime.wait(control), 0; });
  });
  define(module, "doctor", [](nb::handle call) {
    return Call(call).run(
        [](Runtime& runtime, const Control& control) { return to_json(doctor(runtime, control)); });
  });
  bind_exit(module);
  bind_arrays(module);
  bind_kernels(module);
  bind_mining(module);
  bind_own_kernels(module);
  bind_stream(module);
  bind_time_series(module);
  bind_anomalies(module);
}
