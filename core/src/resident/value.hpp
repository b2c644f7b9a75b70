// What lies behind a `Resident`. A value outlives the host's handles for as long as a recipe needs
// it, but its device memory does not.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "devices/device.hpp"
#include "locum/kernel.hpp"
#include "resident/history.hpp"

namespace locum::detail {

class JobState;
class Value;

/// Where some of a value's elements lie in it.
struct Window {
  ArrayView onto(Value& value) const;

  Layout layout;
  std::int64_t offset = 0;  ///< Of the first, in bytes.
};

/// The call that made a value, kept so that it can be made again.
struct Origin {
  std::string kernel;
  DType dtype;
  std::vector<Dims> shapes;
  std::vector<std::shared_ptr<Value>> inputs;
  std::vector<Window> windows;  ///< One for each input.
  Recipe recipe;
  std::string variant;    ///< That finished it on the device.
  bool checkable = true;  ///< Its stages have spot checks.
  std::shared_ptr<const QueuedTask> queued{};

  std::vector<ArrayView> input_views() const;
};

/// Any thread may use it. Functions that take a job throw `Failure`.
class Value {
 public:
  /// Takes over `elements`, which are on the host.
  explicit Value(Array elements);
  /// Reserves addresses for a packed layout. They cost no memory until they are written.
  explicit Value(const Layout& layout);
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;
  ~Value();

  std::int64_t bytes() const { return bytes_; }
  /// The addresses, which hold the elements only once the value is on the host.
  MutableView view() { return {storage_.view().data(), layout_}; }
  bool on_host() const { return on_host_; }
  void set_on_host() { on_host_ = true; }

  /// Where calls on it should run, or null. The device may since have been lost.
  Device* home() const;
  void set_home(Device* device);
  /// The device memory, or null if there is none in a live session.
  std::shared_ptr<DeviceBuffer> copy() const;
  /// New device memory, in place of any other. It gets the elements if they are on the host.
  std::shared_ptr<DeviceBuffer> make_copy(Device& device, const Connection& connection,
                                          Monitor& monitor);
  void drop_copy() noexcept;

  /// Null once the value is on the host.
  std::shared_ptr<const Origin> origin() const;
  void set_origin(Origin origin);

  /// Reads the device memory into the addresses. A failure of the device is added to the job's
  /// report, and gives false.
  bool download(JobState& job);
  /// Downloads the value, or else rebuilds it, and then forgets its origin.
  void bring_to_host(JobState& job);

  /// Whether the host has dropped its last handle.
  bool abandoned() const { return abandoned_; }
  void abandon() noexcept;

  HistorySize history_size;  ///< Set before the value is shared.

 private:
  void read_back(const DeviceBuffer& copy, Session& session, Monitor& monitor);
  void rebuild(JobState& job, const Origin& origin);
  template <class Fetch>
  bool fetch_once(JobState& job, const Fetch& fetch);
  std::timed_mutex& fetch_mutex();

  const Layout layout_;
  const std::int64_t bytes_;
  Array storage_;
  std::atomic<bool> on_host_ = false;
  std::atomic<bool> abandoned_ = false;

  mutable std::mutex mutex_;
  std::timed_mutex fetch_mutex_;
  std::uint64_t fetch_mutex_generation_ = 0;
  std::uint64_t fork_generation_ = 0;  ///< Of the process that `home_` and `copy_` belong to.
  Device* home_ = nullptr;
  std::shared_ptr<DeviceBuffer> copy_;
  std::atomic<bool> copy_is_reusable_ = false;  ///< It has guard bytes, and lies in a worker.
  std::shared_ptr<const Origin> origin_;
};

}  // namespace locum::detail
