// Starts a plugin's sessions on first need, and lists their devices.
#include "devices/backend.hpp"

#include "locum/text.hpp"
#include "platform/library.hpp"
#include "platform/paths.hpp"
#include "sessions/local_session.hpp"
#include "sessions/remote_session.hpp"

namespace locum::detail {
namespace {

/// For a plugin that cannot say its own name: "locum-plugin-blas.so" and "libblas.so" are "blas".
std::string name_from(const std::filesystem::path& file) {
  std::string name = normalised(os::to_text(file.stem()));
  for (const std::string_view prefix : {"lib", "locum-", "locum_", "plugin-", "plugin_"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

std::vector<std::string> with_settings(std::vector<std::string> environment,
                                       const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    const std::string name = setting.substr(0, setting.find('=')) + '=';
    std::erase_if(environment, [&](const std::string& old) { return old.starts_with(name); });
    environment.push_back(setting);
  }
  return environment;
}

}  // namespace

Unit::Unit(Backend& backend, ListedUnit listed)
    : backend_(backend), listed_(std::move(listed)), health_(backend.settings_) {}

const Settings& Unit::settings() const { return backend_.settings_; }

std::shared_ptr<Session> Unit::session(SessionSlot& slot, Monitor& monitor, Health& health) {
  if (auto live = slot.live()) return live;
  const auto turn = monitor.lock(slot.starting);
  if (auto live = slot.live()) return live;
  health.throw_if_resting();  // Whoever held the lock may just have failed.
  slot.exchange(nullptr);
  const auto start_time = Clock::now();
  try {
    // The first device to be used takes over the session that listed it.
    auto started = first_slot_.exchange(nullptr);
    if (!started || started->ended()) started = start(monitor);
    slot.exchange(started);
    return started;
  } catch (const Failure& failure) {
    if (failure.outcome == Outcome::cancelled) {
      health.record_loss(failure, seconds_since(start_time));
      throw;
    }
    const Failure named{failure.ends_call() ? Outcome::unsupported : failure.outcome,
                        concat("starting ", listed_.name, ": ", failure.message), failure.code};
    if (!backend_.trusted()) health.record_loss(named, seconds_since(start_time));
    throw Failure(named);
  }
}

std::shared_ptr<Session> Unit::start(Monitor& monitor) {
  const Settings& settings = backend_.settings_;
  const HostServices services{
      settings.cache_folder, settings.threads,
      [&log = backend_.log_](LogLevel level, std::string_view text) { log.write(level, text); }};
  std::shared_ptr<Session> session;
  if (backend_.in_worker()) {
    const WorkerPlan plan{settings.worker,
                          with_settings(settings.worker_environment, listed_.environment),
                          settings.timeout, listed_.name};
    backend_.log_.write(LogLevel::debug, "starting a worker for " + listed_.name);
    try {
      session = std::make_shared<RemoteSession>(plan, backend_.file_, services, monitor);
    } catch (const std::system_error& error) {
      backend_.lacks_worker_ = true;
      throw Failure{Outcome::unsupported, concat("no worker can start: ", error.what()),
                    error.code().value()};
    }
  } else {
    session = std::make_shared<LocalSession>(backend_.plugin_, services, LocalSession::Place::host);
  }
  // The last resort never rests: there would be nothing to stand in for it.
  if (!backend_.trusted()) session->on_loss(std::bind_front(&Backend::record_loss, &backend_));
  return session;
}

Backend::Backend(const std::filesystem::path& file, const Settings& settings, Log& log)
    : file_(file), settings_(settings), log_(log), name_(name_from(file)) {
  try {
    plugin_ = load_plugin(file);
    name_ = plugin_.name;
    const auto units = in_worker() ? list_units(plugin_) : std::vector<ListedUnit>{{name_, {}}};
    for (const ListedUnit& unit : units) units_.emplace_back(*this, unit);
  } catch (const Failure& failure) {
    if (plugin_.name != nullptr && failure.outcome == Outcome::unsupported) {
      hints_.push_back(failure.message);
    } else {
      load_failure_ = Failure{Outcome::unsupported, failure.message, failure.code};
    }
  }
}

Backend::Backend(std::string name, const std::string& reason, const Settings& settings, Log& log)
    : file_(os::module_folder() / name),
      settings_(settings),
      log_(log),
      name_(std::move(name)),
      load_failure_(Failure{Outcome::unsupported, reason}) {}

std::vector<std::string> Backend::hints() {
  const std::lock_guard lock(mutex_);
  return hints_;
}

bool Backend::shipped() const { return file_.parent_path() == os::module_folder(); }

Device* Backend::listed_device(std::size_t index) {
  const std::lock_guard lock(mutex_);
  return index < devices_.size() ? &devices_[index] : nullptr;
}

Device* Backend::device(std::size_t index, Monitor& monitor, const SkipHandler& skip) {
  if (Device* known = listed_device(index)) return known;
  if (load_failure_) skip(load_failure_->attempt(name_));
  const auto turn = monitor.lock(listing_);
  for (Unit& unit : units_) {
    if (Device* known = listed_device(index)) return known;
    const auto start = Clock::now();
    try {
      if (!unit.devices_listed_) list_devices(unit, monitor);
    } catch (const Failure& failure) {
      if (failure.outcome == Outcome::cancelled) throw;
      skip(failure.attempt(name_, {}, seconds_since(start)));
    }
  }
  started_ = true;
  return listed_device(index);
}

void Backend::list_devices(Unit& unit, Monitor& monitor) {
  const auto session = unit.session(unit.first_slot_, monitor, unit.health_);
  unit.devices_listed_ = true;
  bool useful = false;
  for (const ListedDevice& listed : session->devices()) {
    const std::lock_guard lock(mutex_);
    // Two units may turn out to be one driver under two names.
    if (std::ranges::find(devices_, listed.key, &Device::key) != devices_.end()) continue;
    devices_.emplace_back(unit, listed, concat(name_, ':', devices_.size()));
    useful = true;
  }
  if (!useful) unit.first_slot_.retire(session);
  if (session->why_no_devices().empty()) return;
  const std::lock_guard lock(mutex_);
  hints_.push_back(session->why_no_devices());
}

void Backend::record_loss(const ListedDevice& lost, const Failure& failure, double seconds) {
  const std::lock_guard lock(mutex_);
  const auto device = std::ranges::find(devices_, lost.key, &Device::key);
  if (device == devices_.end()) return;
  // Only a task that is waited for can be traced to its shape.
  if (failure.loses_device() && device->has_tuned_variant()) device->stop_queuing();
  if (failure.loses_device() || failure.outcome == Outcome::cancelled)
    return device->health().record_loss(failure, seconds);
  // A queued task has failed. One that is waited for can be tried again without such a loss.
  device->stop_queuing();
  device->health().record_failure(failure);
}

}  // namespace locum::detail
