// Connects to a device, and asks it for the variants of each program.
#include "devices/device.hpp"

#include <utility>

#include "base/cache.hpp"
#include "devices/backend.hpp"
#include "internal/program_parts.hpp"
#include "locum/text.hpp"

namespace locum::detail {
namespace {

/// Nothing if the variant does not list the shape, which is then another program's or build's.
std::optional<ListedVariant> in_shape(ListedVariant variant, const std::string& shape) {
  if (shape.empty() || std::ranges::count(split(variant.shapes, ' '), shape) == 0) return {};
  variant.name += ':' + shape;
  variant.shapes.clear();
  return variant;
}

}  // namespace

void KnownFailure::set(const std::optional<Failure>& failure) {
  const std::lock_guard lock(mutex_);
  failure_ = failure;
  failed_ = failure.has_value();
}

void KnownFailure::throw_if_failed() const {
  if (!failed_) return;
  const std::lock_guard lock(mutex_);
  if (failure_) throw failure_->recalled();
}

const VariantRecord* ProgramRecord::best() const {
  if (known_failure.failed()) return nullptr;
  for (const VariantRecord& variant : variants) {
    if (!variant.known_failure.failed()) return &variant;
  }
  return nullptr;
}

std::shared_ptr<Session> SessionSlot::live() {
  const std::lock_guard lock(mutex_);
  return session_ && !session_->ended() ? session_ : nullptr;
}

std::shared_ptr<Session> SessionSlot::exchange(std::shared_ptr<Session> session) {
  const std::lock_guard lock(mutex_);
  return std::exchange(session_, std::move(session));
}

void SessionSlot::retire(const std::shared_ptr<Session>& session) {
  const std::lock_guard lock(mutex_);
  if (session == session_) session_.reset();
}

Device::Device(Unit& unit, const ListedDevice& listed, std::string id)
    : unit_(unit),
      info_(listed.info),
      key_(listed.key),
      may_have_watchdog_(listed.may_have_watchdog),
      may_queue_(unit.settings().deferred && unit.backend().in_worker()),
      health_(unit.settings()),
      slot_(unit.backend().wants_isolation() ? own_slot_ : unit.first_slot()) {
  info_.id = std::move(id);
}

Connection Device::connect(Monitor& monitor) {
  Connection connection{unit_.session(slot_, monitor, health_)};
  for (const ListedDevice& listed : connection.session->devices()) {
    if (listed.key == key_) return connection;
    ++connection.index;
  }
  const Failure gone{Outcome::device_lost, "its driver no longer lists the device"};
  health_.record_loss(gone, 0);
  slot_.retire(connection.session);  // Only a new instance would list it again.
  throw Failure(gone);
}

void Device::await_queue(Monitor& monitor) try {
  if (!slot_.live()) return;
  const auto [session, index] = connect(monitor);
  session->catch_up(index, monitor);
} catch (const Failure& failure) {
  if (failure.outcome == Outcome::cancelled) throw;  // Any other is for whoever reads a result.
} catch (const SessionEnded&) {
}

std::shared_ptr<ProgramRecord> Device::record(const Program& program, Monitor& monitor) {
  {
    const std::lock_guard lock(mutex_);
    const auto found = records_.find(ByName::View(program.kernel, program.key));
    if (found != records_.end()) return found->second;
  }
  auto record = make_record(program, monitor);
  {
    const std::lock_guard lock(mutex_);
    // A host may generate programs without end, and forgetting them costs only time.
    constexpr std::size_t most_records = 4096;
    if (records_.size() >= most_records) records_.clear();
    const auto [place, added] = records_.try_emplace({program.kernel, program.key}, record);
    if (!added) return place->second;
  }
  try {
    record->known_failure.throw_if_failed();
  } catch (Failure& failure) {
    failure.remembered = false;
    throw;
  }
  return record;
}

void Device::forget(const Program& program) {
  const std::lock_guard lock(mutex_);
  records_.erase({program.kernel, program.key});
}

std::shared_ptr<ProgramRecord> Device::make_record(const Program& program, Monitor& monitor) {
  const Settings& settings = unit_.settings();
  const auto [session, index] = connect(monitor);
  auto record = std::make_shared<ProgramRecord>();
  std::vector<ListedVariant> listed;
  try {
    listed = session->variants(index, program.kernel.c_str(), program.key.c_str(), monitor);
    if (listed.empty()) {
      throw Failure{Outcome::unsupported, "no variant for " + std::string(shown_key(program))};
    }
  } catch (const Failure& failure) {
    if (failure.outcome != Outcome::unsupported) throw;
    record->known_failure.set(failure);
  }
  const auto is_pinned = [&](const ListedVariant& one) { return one.name == settings.variant; };
  if (std::ranges::any_of(listed, is_pinned)) std::erase_if(listed, std::not_fn(is_pinned));
  if (const auto alone = on_trial(listed)) listed = {*alone};
  for (const ListedVariant& one : listed) {
    if (!one.shapes.empty()) add_tuned(one, *record);
    record->variants.emplace_back(one, plan_for(one.speed));
  }
  return record;
}

SpeedModel::Plan Device::plan_for(double speed) const {
  // A task is silent while it runs, and must end soon if its call is cancelled.
  const double task_seconds = std::min(0.3, unit_.settings().timeout / 4);
  const bool trusted = unit_.backend().trusted();
  return {speed, trusted, task_seconds, may_have_watchdog_ && !trusted};
}

std::string Device::shape_key(const ListedVariant& variant) const {
  return concat("shape\n", unit_.backend().name(), '\n', key_, '\n', variant.tuning);
}

void Device::add_tuned(const ListedVariant& usual, ProgramRecord& record) {
  const std::string key = shape_key(usual);
  const std::string shape = Cache(unit_.settings().cache_folder).load(key).value_or("");
  if (const auto variant = in_shape(usual, shape)) {
    has_tuned_variant_ = true;
    record.variants.emplace_back(*variant, plan_for(usual.speed), key);
  }
}

std::optional<ListedVariant> Device::on_trial(std::span<const ListedVariant> listed) {
  const std::lock_guard lock(mutex_);
  for (const ListedVariant& one : listed) {
    if (!trial_.shape.empty() && shape_key(one) == trial_.key) return in_shape(one, trial_.shape);
  }
  return std::nullopt;
}

void Device::reshape(const std::string& key, const std::string& trial) {
  const auto takes_it = [&](const VariantRecord& one) { return shape_key(one.listed) == key; };
  const std::lock_guard lock(mutex_);
  trial_ = {key, trial};
  std::erase_if(records_, [&](const auto& entry) {
    return std::ranges::any_of(entry.second->variants, takes_it);
  });
}

}  // namespace locum::detail
