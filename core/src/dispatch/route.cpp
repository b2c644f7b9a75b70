// Follows LOCUM_BACKEND, and weighs the devices under `auto`.
#include "dispatch/route.hpp"

#include <limits>

namespace locum::detail {
namespace {

// What `auto` assumes of a GPU that it has not met.
constexpr double start_seconds = 1.0;
constexpr double build_seconds = 0.5;
constexpr double hoped_speed_up = 20;
// Once this much might have been saved, trying a GPU that is said to be slow costs little beside
// it.
constexpr double seconds_to_doubt_a_guess = 10 * build_seconds;

// Shorter work is not worth the threads.
constexpr double seconds_to_share = 0.05;

constexpr double never = std::numeric_limits<double>::infinity();

double possible_saving(double cpu_seconds, double bytes) {
  return cpu_seconds * (1 - 1 / hoped_speed_up) - transfer_seconds(bytes);
}

}  // namespace

// The rate is PCIe 3's. On a slower bus, the rest of the time counts against the device's speed.
double transfer_seconds(double bytes) { return 150e-6 + bytes / 12e9; }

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

void Route::drop(const Device& device, Outcome why) {
  dropped_.push_back(&device);
  last_resort_lacks_program_ |=
      why == Outcome::unsupported && device.unit().backend().last_resort();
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
    if (Device* device = follow(engine_.chain[position_], work)) return device;
  }
  automatic_ = false;
  return settled_ = after_the_chain();
}

Device* Route::follow(const Selector& selector, const Work& work) {
  automatic_ = selector.is_auto();
  if (Device* device = automatic_ ? choose(work) : (settled_ = find(selector))) return device;
  // A host's own kernel may bring a plugin for the CPU, which then serves in the CPU's place.
  const bool means_cpu = automatic_ || selector.backend->last_resort();
  return settled_ = means_cpu && last_resort_lacks_program_ ? other_cpu(false) : nullptr;
}

void Route::add_partners(Devices& devices, const Work& work) {
  const auto& chain = engine_.chain;
  if (!automatic_) {
    const auto joined = [&](std::size_t i) { return i < chain.size() && chain[i].joins_previous; };
    if (!joined(position_) && !joined(position_ + 1)) return;
    for (std::size_t i = position_; i == position_ || joined(i); ++i)
      add_matches(chain[i], devices);
    return;
  }
  if (settled_ != nullptr || chosen_seconds_ < seconds_to_share) return;
  for (const auto& backend : engine_.backends) {
    for (std::size_t i = 0; Device* other = backend->listed_device(i); ++i) {
      if (pays_to_share(*devices.front(), *other, work)) devices.push_back(other);
    }
  }
}

// A backend alone means its GPUs, or else its other devices.
void Route::add_matches(const Selector& selector, Devices& devices) {
  const auto is_cpu = [](const Device* one) { return one->info().type == DeviceType::cpu; };
  Devices found;
  const auto is_new = [&](Device& one) {
    return !dropped(one) && std::ranges::count(found, &one) == 0;
  };
  while (Device* device = selector.find(is_new, monitor_, skip_)) {
    if (!found.empty() && is_cpu(device) != is_cpu(found.front())) break;
    found.push_back(device);
    if (std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
}

bool Route::pays_to_share(const Device& first, Device& other, const Work& work) {
  const bool is_host = other.unit().backend().last_resort();
  if (&other == &first || dropped(other) || (other.info().type == DeviceType::cpu && !is_host))
    return false;
  const Estimate theirs = estimate(other, work);
  if (theirs.device == nullptr) return false;
  // Where moving the data is most of the work, they would only compete for the host's memory.
  if (transfer_seconds(work.bytes) > (is_host ? chosen_seconds_ : theirs.seconds) / 2) return false;
  const double saving = chosen_seconds_ * chosen_seconds_ / (chosen_seconds_ + theirs.seconds);
  const VariantRecord* variant = theirs.record->best();
  const bool built = is_host || (variant != nullptr && variant->proved);
  return saving > chosen_seconds_ / 5 && (built || saving > start_seconds + build_seconds);
}

Device* Route::after_the_chain() {
  const bool strict = engine_.settings.strict;
  const auto& last_resort = engine_.last_resort;
  if (Device* device = last_resort && !strict ? find(*last_resort) : nullptr) return device;
  const bool missing = !last_resort || last_resort->backend->device(0, monitor_, skip_) == nullptr;
  for (const auto& backend : engine_.backends) {  // The report must say why it is missing.
    if (missing && !backend->loaded()) backend->device(0, monitor_, skip_);
  }
  const bool any_device = !strict || std::ranges::any_of(engine_.chain, &Selector::is_auto);
  if (!any_device || !(missing || last_resort_lacks_program_)) return nullptr;
  Device* const own = other_cpu(false);
  return own != nullptr ? own : other_cpu(true);
}

/// A device that is the CPU under another name, from locum's own plugins or from the others.
Device* Route::other_cpu(bool shipped) {
  for (const auto& backend : engine_.backends) {
    if (!backend->loaded() || backend->last_resort() || backend->shipped() != shipped) continue;
    for (std::size_t i = 0; Device* device = backend->device(i, monitor_, skip_); ++i) {
      if (device->info().type == DeviceType::cpu && !dropped(*device)) return device;
    }
  }
  return nullptr;
}

Device* Route::choose(const Work& work) {
  Device* host = engine_.last_resort ? find(*engine_.last_resort) : nullptr;
  const Estimate at_home = host != nullptr ? estimate(*host, work) : Estimate{nullptr, never};
  passed_over_ = nullptr;
  chosen_seconds_ = at_home.seconds;
  if (possible_saving(at_home.seconds, work.bytes) <= 0) return at_home.device;

  const Estimate away = best_accelerator(work, at_home.seconds);
  if (away.seconds >= at_home.seconds) return at_home.device;
  const VariantRecord* variant = away.record->best();
  const bool built = variant == nullptr || variant->proved;
  if (built || at_home.seconds - away.seconds + away.record->missed_seconds > build_seconds) {
    chosen_seconds_ = away.seconds;
    return away.device;
  }
  passed_over_ = away.record;
  passed_over_share_ = 1 - away.seconds / at_home.seconds;
  return at_home.device;
}

Route::Estimate Route::best_accelerator(const Work& work, double cpu_seconds) {
  const double saving = possible_saving(cpu_seconds, work.bytes);
  const bool may_start = saving + engine_.missed_seconds > start_seconds;
  const bool doubts_guesses = saving + engine_.missed_seconds > seconds_to_doubt_a_guess;
  Estimate best{nullptr, never};
  for (const auto& backend : engine_.backends) {
    if (backend->last_resort() || !backend->loaded() || !(may_start || backend->started()))
      continue;
    for (std::size_t i = 0; Device* device = backend->device(i, monitor_, skip_); ++i) {
      if (device->info().type == DeviceType::cpu || dropped(*device)) continue;
      Estimate one = estimate(*device, work);
      // Hoping for the best gets a device its first tasks, and so its speed measured.
      const VariantRecord* variant = one.record ? one.record->best() : nullptr;
      if (variant != nullptr && (doubts_guesses || !(variant->listed.speed > 0)) &&
          !variant->speed.measured() && cpu_seconds != never) {
        one.seconds = std::min(one.seconds, cpu_seconds - saving);
      }
      if (one.seconds < best.seconds) best = std::move(one);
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
    // The stage that follows a forecast meets these again, if they matter to it.
    const bool recurs = failure.outcome == Outcome::unsupported ||
                        (failure.remembered && !failure.blames_variant());
    if (!forecasting_ || !recurs) report_.failed(device, {}, failure, 0);
    drop(device, failure.outcome);
  } catch (const SessionEnded&) {
    return estimate(device, work);
  }
  return {nullptr, never};
}

Forecast Route::forecast(const Work& work) {
  forecasting_ = true;
  Estimate first;
  while (first.device == nullptr) {
    Device* device = next(work);
    if (device == nullptr) return {};
    first = estimate(*device, work);
  }
  const VariantRecord* variant = first.record->best();
  Forecast result{.found = true,
                  .device = first.device,
                  .passed_over = dropped_.size(),
                  .on_host = first.device->unit().backend().last_resort(),
                  .seconds = first.seconds,
                  .measured = variant != nullptr && variant->speed.measured(),
                  .variant = variant != nullptr ? variant->listed.name : ""};
  Devices devices{first.device};
  add_partners(devices, work);
  for (Device* device : std::span(devices.data(), devices.size()).subspan(1)) {
    const Estimate other = estimate(*device, work);
    if (other.device == nullptr) continue;
    result.seconds = 1 / (1 / result.seconds + 1 / other.seconds);
    result.on_host = false;
    result.shared = true;
  }
  return result;
}

void Route::spent(const Device& device, double bytes, double seconds) {
  if (!automatic_ || !device.unit().backend().last_resort()) return;
  if (const double saving = possible_saving(seconds, bytes); saving > 0)
    engine_.missed_seconds += saving;
  if (passed_over_) passed_over_->missed_seconds += seconds * passed_over_share_;
}

}  // namespace locum::detail
