// What the copies and views of a `Resident` have in common.
#pragma once

#include "resident/value.hpp"

namespace locum::detail {

/// The host's share in a value.
class Ownership {
 public:
  Ownership(const Runtime& owner, std::shared_ptr<Value> held, Report made_by);
  Ownership(const Ownership&) = delete;
  Ownership& operator=(const Ownership&) = delete;
  ~Ownership();

  Runtime runtime;
  const std::shared_ptr<Value> value;
  std::mutex report_mutex;
  Report report;
  std::shared_ptr<const QueuedTask> queued;  ///< Until `report` says how that ended.
};

/// One view of a value.
class ResidentState {
 public:
  ResidentState(std::shared_ptr<Ownership> whole, std::int64_t offset)
      : whole_(std::move(whole)), offset_(offset) {}
  ResidentState(const ResidentState&) = delete;
  ResidentState& operator=(const ResidentState&) = delete;
  ~ResidentState() { delete dense_.load(); }

  static Resident make(const Runtime& owner, std::shared_ptr<Value> value, Report made_by);
  /// Other elements of the same value. The first is `offset` bytes after that of `array`.
  static Resident make_view(const Resident& array, const Layout& layout, std::int64_t offset);
  static Ownership& of(const Resident& array) { return *array.state_->whole_; }
  static Window window_of(const Resident& array) { return {array, array.state_->offset_}; }

  /// A copy of the view's `elements`, which is made once.
  ArrayView dense_copy(const ArrayView& elements);

 private:
  std::shared_ptr<Ownership> whole_;
  std::int64_t offset_;
  std::atomic<const Array*> dense_ = nullptr;  // No lock, which a forked child could inherit held.
};

}  // namespace locum::detail
