// Follows LOCUM_BACKEND, and weighs the devices under `auto`.
#include "dispatch/route.hpp"

#include <limits>

namespace locum::detail {
namespace {

// What `auto` assumes of a GPU that it has not met.
constexpr double start_seconds = 1.0;
constexpr double build_seconds = 0.5;
constexpr double hoped_speed_up = 20;

constexpr double never = std::numeric_limits<double>::infinity();

double possible_saving(double cpu_seconds, double bytes) {
  return cpu_seconds * (1 - 1 / hoped_speed_up) - transfer_seconds(bytes);
}

}  // namespace

double transfer_seconds(double bytes) { return 150e-6 + bytes / 6e9; }

Route::Route(Engine& engine, const Program& program, Monitor& monitor, ReportBuilder& report,
             Device* home)
    : engine_(engine),
      program_(program),
      monitor_(monitor),
      report_(report),
      home_(home),
      skip_([&report](const Attempt& skip) { report.skipped(skip); }) {}

bool Route::dropped(const Device& device) const {
  return std::ranges::find(dropped_, &device) != dropped_.end();
}

Device* Route::find(const Selector& selector) {
  return selector.find([this](Device& device) { return !dropped(device); }, monitor_, skip_);
}

Device* Route::next(const Work& work) {
  if (settled_ != nullptr && !dropped(*settled_)) return settled_;
  const auto& last_resort = engine_.last_resort;
  settled_ = program_.helper && last_resort ? find(*last_resort) : nullptr;
  if (settled_ != nullptr) return settled_;
  if (home_ != nullptr && !dropped(*home_)) return settled_ = home_;
  for (; position_ < engine_.chain.size(); ++position_) {
    const Selector& selector = engine_.chain[position_];
    automatic_ = selector.is_auto();
    if (Device* device = automatic_ ? choose(work) : (settled_ = find(selector))) return device;
  }
  automatic_ = false;
  if (last_resort && !engine_.settings.strict) return settled_ = find(*last_resort);
  if (!last_resort) {  // The reason that there is none belongs in the error.
    for (const auto& backend : engine_.backends) {
      if (!backend->loaded()) backend->device(0, monitor_, skip_);
    }
  }
  return nullptr;
}

Device* Route::choose(const Work& work) {
  Device* host = engine_.last_resort ? find(*engine_.last_resort) : nullptr;
  const Estimate at_home = host != nullptr ? estimate(*host, work) : Estimate{nullptr, never};
  passed_over_ = nullptr;
  const double saving = possible_saving(at_home.seconds, work.bytes);
  if (saving <= 0) return at_home.device;

  const Estimate away = best_accelerator(work, saving + engine_.missed_seconds > start_seconds);
  if (away.seconds >= at_home.seconds) return at_home.device ? at_home.device : any_in_process();
  const VariantRecord* variant = away.record->best();
  const bool built = variant == nullptr || variant->proved;
  if (built || at_home.seconds - away.seconds + away.record->missed_seconds > build_seconds) {
    return away.device;
  }
  passed_over_ = away.record;
  passed_over_share_ = 1 - away.seconds / at_home.seconds;
  return at_home.device;
}

Route::Estimate Route::best_accelerator(const Work& work, bool may_start) {
  Estimate best{nullptr, never};
  for (const auto& backend : engine_.backends) {
    if (backend->last_resort() || !backend->loaded() || !(may_start || backend->started()))
      continue;
    for (std::size_t i = 0; Device* device = backend->device(i, monitor_, skip_); ++i) {
      if (device->info().type == DeviceType::cpu || dropped(*device)) continue;
      if (Estimate one = estimate(*device, work); one.seconds < best.seconds) best = std::move(one);
    }
  }
  return best;
}

// A device that cannot serve is reported and dropped here, so that the caller learns why.
Route::Estimate Route::estimate(Device& device, const Work& work) {
  try {
    device.health().throw_if_resting();
    auto record = device.record(program_, monitor_);
    record->known_failure.throw_if_failed();
    if (record->best() == nullptr) record->variants.back().known_failure.throw_if_failed();
    const VariantRecord* best = record->best();
    const SpeedModel& speed = (best != nullptr ? best : &record->variants.back())->speed;
    const bool at_home = device.unit().backend().last_resort();
    return {&device,
            speed.seconds_for(work.operations) + (at_home ? 0 : transfer_seconds(work.bytes)),
            std::move(record)};
  } catch (const Failure& failure) {
    if (failure.ends_call()) throw;
    report_.failed(device, {}, failure, 0);
    drop(device);
  } catch (const SessionEnded&) {
    return estimate(device, work);
  }
  return {nullptr, never};
}

// A host's own kernel may have a plugin only for the CPU. A driver's CPU device must be named.
Device* Route::any_in_process() {
  for (const auto& backend : engine_.backends) {
    if (!backend->loaded() || backend->wants_isolation()) continue;
    if (Device* device = find({backend->name(), backend.get()})) return device;
  }
  return nullptr;
}

void Route::spent(const Device& device, double bytes, double seconds) {
  if (!automatic_ || !device.unit().backend().last_resort()) return;
  if (const double saving = possible_saving(seconds, bytes); saving > 0)
    engine_.missed_seconds += saving;
  if (passed_over_) passed_over_->missed_seconds += seconds * passed_over_share_;
}

}  // namespace locum::detail
