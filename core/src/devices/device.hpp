// A device, and the memory of what has worked and failed on it.
#pragma once

#include <deque>
#include <map>

#include "devices/health.hpp"
#include "devices/speed_model.hpp"
#include "sessions/session.hpp"

namespace locum::detail {

class Unit;

/// A failure that any thread may set or recall.
class KnownFailure {
 public:
  void set(const std::optional<Failure>& failure);
  bool failed() const { return failed_; }
  void throw_if_failed() const;

 private:
  std::atomic<bool> failed_ = false;
  mutable std::mutex mutex_;
  std::optional<Failure> failure_;
};

struct VariantRecord {
  VariantRecord(ListedVariant from, const SpeedModel::Plan& plan, std::string key = {})
      : listed(std::move(from)), shape_key(std::move(key)), speed(plan) {}

  /// Whether it has a shape from the cache. The same variant in its usual shape then follows it.
  bool tuned() const { return !shape_key.empty(); }

  const ListedVariant listed;
  const std::string shape_key;  ///< Where that shape is kept.
  SpeedModel speed;
  std::atomic<bool> proved = false;
  std::atomic<bool> lacks_cases = false;  ///< Its proof passed only because there was none to run.
  /// For users' code: a cached binary has served well, here or in an earlier process.
  std::atomic<bool> binary_trusted = false;
  KnownFailure known_failure;
};

/// What is known of one program on one device.
struct ProgramRecord {
  /// The best variant that has not failed, or null.
  const VariantRecord* best() const;

  KnownFailure known_failure;
  std::deque<VariantRecord> variants;      ///< Fixed once the record is shared.
  std::atomic<double> missed_seconds = 0;  ///< Seconds that `auto` lost by not building it here.
};

/// Holds the session that callers get, until it ends or is retired.
class SessionSlot {
 public:
  std::shared_ptr<Session> live();
  /// Returns the old one, so that it is destroyed outside the lock: that can take a while.
  std::shared_ptr<Session> exchange(std::shared_ptr<Session> session);
  /// The next caller gets a new session. This one ends with its last user.
  void retire(const std::shared_ptr<Session>& session);

  std::timed_mutex starting;

 private:
  std::mutex mutex_;
  std::shared_ptr<Session> session_;
};

class Device {
 public:
  Device(Unit& unit, const ListedDevice& listed, std::string id);

  const std::string& id() const { return info_.id; }
  const std::string& key() const { return key_; }
  const DeviceInfo& info() const { return info_; }
  Unit& unit() const { return unit_; }
  Health& health() { return health_; }

  /// The device's live session, started again if need be. Throws a `Failure` if it does not start.
  Connection connect(Monitor& monitor);
  /// Waits for its queued tasks. Throws a `Failure` only if that is cancelled.
  void await_queue(Monitor& monitor);
  bool may_queue() const { return may_queue_; }
  void stop_queuing() { may_queue_ = false; }

  /// Asks the device for its variants once. Throws a `Failure` if that loses the device.
  std::shared_ptr<ProgramRecord> record(const Program& program, Monitor& monitor);
  void forget(const Program& program);

  /// Where the cache keeps the shape that won for a variant.
  std::string shape_key(const ListedVariant& variant) const;
  bool has_tuned_variant() const { return has_tuned_variant_; }
  /// Forgets the programs that take their shape from there. Given a shape on `trial`, they will
  /// have that in place of the cache's, and no other variant.
  void reshape(const std::string& key, const std::string& trial = {});

 private:
  using ProgramName = std::pair<std::string, std::string>;
  struct ByName {
    using is_transparent = void;
    using View = std::pair<std::string_view, std::string_view>;
    bool operator()(const View& a, const View& b) const { return a < b; }
  };

  std::shared_ptr<ProgramRecord> make_record(const Program& program, Monitor& monitor);
  void add_tuned(const ListedVariant& usual, ProgramRecord& record);
  std::optional<ListedVariant> on_trial(std::span<const ListedVariant> listed);
  SpeedModel::Plan plan_for(double speed) const;

  Unit& unit_;
  DeviceInfo info_;
  std::string key_;
  bool may_have_watchdog_;
  std::atomic<bool> may_queue_;
  std::atomic<bool> has_tuned_variant_ = false;
  Health health_;
  SessionSlot own_slot_;
  /// A driver's devices each have their own, so that they work at once and fail alone.
  SessionSlot& slot_;
  std::mutex mutex_;
  std::map<ProgramName, std::shared_ptr<ProgramRecord>, ByName> records_;
  struct {
    std::string key;
    std::string shape;
  } trial_;
};

}  // namespace locum::detail
