// The runtime: which devices there are, which to use, and how a call is stopped and watched.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "locum/array.hpp"
#include "locum/export.hpp"
#include "locum/report.hpp"

namespace locum {

enum class LogLevel { trace, debug, info, warn, error, critical, off };

/// An option that is set wins over its environment variable.
struct RuntimeOptions {
  std::optional<std::string> backend{};                             ///< LOCUM_BACKEND
  std::optional<bool> strict{};                                     ///< LOCUM_STRICT
  std::optional<std::vector<std::filesystem::path>> plugin_path{};  ///< LOCUM_PLUGIN_PATH
  std::optional<int> threads{};                                     ///< LOCUM_THREADS
  std::optional<double> timeout{};                                  ///< LOCUM_TIMEOUT, in seconds
  std::optional<bool> isolation{};                                  ///< LOCUM_ISOLATION
  std::optional<std::filesystem::path> cache_dir{};                 ///< LOCUM_CACHE_DIR
  std::optional<LogLevel> log_level{};                              ///< LOCUM_LOG

  bool use_environment = true;  ///< False ignores every LOCUM_ variable.
  bool cache = true;            ///< False reads and writes nothing on disk.
  /// The worker program. By default it is `locum-worker`, beside the library.
  std::filesystem::path worker_path{};
  /// Takes the log in place of standard error. Called from any thread, one call at a time; it must
  /// not call locum.
  std::function<void(LogLevel, std::string_view)> log_sink{};
  /// Seconds that a lost device rests at first. The pause doubles with each loss in a row.
  double rest = 1;
  /// For tests and benchmarks: a device that offers a variant of this name uses no other.
  std::string variant{};
};

/// How one call is stopped and watched. A stopped call throws `Error` with `Outcome::cancelled`.
struct Control {
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  std::stop_token stop{};
  /// Gets the share done, which rises to 1, and is repeated several times a second while a device
  /// is silent. It runs on the calling thread, and is refused if it calls the same runtime. An
  /// exception from it ends the call and reaches the caller.
  std::function<void(double)> progress{};
};

enum class DeviceType { cpu, gpu, accelerator };

LOCUM_API std::string_view to_string(DeviceType type);

struct DeviceInfo {
  std::string id{};  ///< Such as "opencl:1". Valid in LOCUM_BACKEND.
  std::string name{};
  std::string driver{};
  DeviceType type = DeviceType::cpu;
  bool f64 = false;
  std::int64_t memory_bytes = 0;          ///< 0 if there is no limit but the host's.
  std::int64_t largest_buffer_bytes = 0;  ///< Likewise.

  double resting_seconds = 0;  ///< Until the device is tried again; 0 if it is ready.
  int losses = 0;              ///< Crashes, hangs and losses since it last finished a task.
  std::optional<Attempt> last_failure{};
};

struct DeviceList {
  std::vector<DeviceInfo> devices{};
  /// Plugins that did not load and drivers that did not start, each with its reason.
  std::vector<Attempt> skipped{};
};

LOCUM_API std::string to_json(const DeviceList& list);

class Resident;

namespace detail {
class Engine;
class EngineSlot;
}  // namespace detail

/// Asks for a runtime whose calls on resident arrays may return before the device has finished.
struct Deferred {};

/// Holds the plugins, their workers, and what is known of each device. Make one and keep it: any
/// number of threads may call with it, and so may a forked child. Making one starts no driver.
class LOCUM_API Runtime {
 public:
  /// Throws `Error` for an unknown backend or a malformed setting.
  explicit Runtime(const RuntimeOptions& options = {});
  Runtime(const RuntimeOptions& options, Deferred);
  Runtime(Runtime&&) noexcept;
  Runtime& operator=(Runtime&&) noexcept;
  ~Runtime();

  /// Every device, with its health. This starts each driver that has not been listed yet.
  DeviceList devices(const Control& control = {});

  /// Waits for every call that has returned early. It throws only if it is cancelled: a result
  /// whose call has failed is rebuilt when it is read.
  void wait(const Control& control = {});

  /// A copy of `data` on the first device that takes it; under `auto`, on a GPU if there is one.
  /// The host keeps a copy too, so a device that fails is no error. See resident.hpp.
  Resident upload(const ArrayView& data, const Control& control = {});
  /// The same, but it takes over `data` as the host's copy.
  Resident upload(Array&& data, const Control& control = {});

 private:
  friend class detail::Engine;
  Runtime(const Runtime&) = default;

  std::shared_ptr<detail::EngineSlot> slot_;
};

}  // namespace locum
