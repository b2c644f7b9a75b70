// A device, and the memory of what has worked and failed on it.
#pragma once

#include <deque>
#include <map>

#include "health.hpp"
#include "pace.hpp"
#include "session.hpp"

namespace locum::detail {

class Unit;

/// A failure that any thread may set or recall.
class Verdict {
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
  VariantRecord(ListedVariant from, bool trusted, double task_seconds)
      : listed(std::move(from)), pace(listed.speed, trusted, task_seconds) {}

  const ListedVariant listed;
  Pace pace;
  std::atomic<bool> proved = false;
  Verdict verdict;
};

/// What is known of one program on one device.
struct ProgramRecord {
  /// The best variant that has not failed, or null.
  const VariantRecord* best() const;

  Verdict verdict;
  std::deque<VariantRecord> variants;  ///< Fixed once the record is shared.
  std::atomic<double> forgone = 0;     ///< Seconds that `auto` lost by not building it here.
};

struct Connection {
  std::shared_ptr<Session> session;
  int index = 0;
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
  Connection connect(Watch& watch);

  /// Asks the device for its variants once. Throws a `Failure` if that loses the device.
  std::shared_ptr<ProgramRecord> record(const Program& program, Watch& watch);
  void forget(const Program& program);

 private:
  using ProgramName = std::pair<std::string, std::string>;
  struct ByName {
    using is_transparent = void;
    using View = std::pair<std::string_view, std::string_view>;
    bool operator()(const View& a, const View& b) const { return a < b; }
  };

  std::shared_ptr<ProgramRecord> make_record(const Program& program, Watch& watch);

  Unit& unit_;
  DeviceInfo info_;
  std::string key_;
  Health health_;
  std::mutex mutex_;
  std::map<ProgramName, std::shared_ptr<ProgramRecord>, ByName> records_;
};

}  // namespace locum::detail
