// A plugin within one runtime: its units, their sessions, and the devices listed so far.
#pragma once

#include <deque>

#include "base/log.hpp"
#include "base/settings.hpp"
#include "devices/device.hpp"
#include "sessions/plugin_file.hpp"

namespace locum::detail {

class Backend;

/// Told of each plugin or driver that cannot be used.
using SkipHandler = std::function<void(const Attempt&)>;

/// One driver of an isolated plugin, or all of any other plugin.
class Unit {
 public:
  Unit(Backend& backend, ListedUnit listed);

  const Backend& backend() const { return backend_; }
  const Settings& settings() const;

  /// The slot's live session, started if there is none. A failure to start is charged to `health`.
  std::shared_ptr<Session> session(SessionSlot& slot, Monitor& monitor, Health& health);
  /// Where the devices were listed. They all use it, unless the plugin is isolated.
  SessionSlot& first_slot() { return first_slot_; }

 private:
  friend class Backend;
  std::shared_ptr<Session> start(Monitor& monitor);

  Backend& backend_;
  ListedUnit listed_;
  Health health_;
  bool devices_listed_ = false;  ///< Guarded by the backend's `listing_`.
  SessionSlot first_slot_;
};

class Backend {
 public:
  /// Loads the file, touching no driver. A failure is kept, and told to whoever asks for a device.
  Backend(const std::filesystem::path& file, const Settings& settings, Log& log);
  /// For a backend whose file was not found.
  Backend(std::string name, const std::string& reason, const Settings& settings, Log& log);

  const std::string& name() const { return name_; }
  bool loaded() const { return !load_failure_; }
  bool wants_isolation() const { return (plugin_.flags & LOCUM_PLUGIN_ISOLATE) != 0; }
  bool in_worker() const { return wants_isolation() && settings_.isolation; }
  bool wants_last_resort() const { return (plugin_.flags & LOCUM_PLUGIN_LAST_RESORT) != 0; }
  void make_last_resort() { last_resort_ = true; }
  bool last_resort() const { return last_resort_; }
  /// Whether its results are taken without proofs or spot checks.
  bool trusted() const { return last_resort_ && !wants_isolation(); }
  /// Whether it is one of locum's own, which lie beside the library.
  bool shipped() const;
  /// Whether a worker has failed to spawn.
  bool lacks_worker() const { return lacks_worker_; }
  /// Whether every unit has been started once.
  bool started() const { return started_; }

  /// The device with this index, or null. Starts only as many units as it takes to find out.
  Device* device(std::size_t index, Monitor& monitor, const SkipHandler& skip);
  /// The same, but it starts nothing.
  Device* listed_device(std::size_t index);
  /// Why the drivers started so far list no device, and what to try.
  std::vector<std::string> hints();

 private:
  friend class Unit;
  void list_devices(Unit& unit, Monitor& monitor);
  void record_loss(const ListedDevice& lost, const Failure& failure, double seconds);

  std::filesystem::path file_;
  const Settings& settings_;
  Log& log_;
  std::string name_;
  locum_plugin plugin_{};
  std::optional<Failure> load_failure_;
  bool last_resort_ = false;
  std::atomic<bool> started_ = false;
  std::atomic<bool> lacks_worker_ = false;
  std::timed_mutex listing_;
  std::mutex mutex_;
  std::vector<std::string> hints_;
  std::deque<Device> devices_;
  std::deque<Unit> units_;
};

}  // namespace locum::detail
