// One plugin instance, in this process or in a worker. Dispatch cannot tell which.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/monitor.hpp"
#include "locum/kernel.hpp"
#include "sessions/spare_buffers.hpp"
#include "sessions/turns.hpp"

namespace locum::detail {

struct ListedDevice {
  DeviceInfo info;
  std::string key;
  bool may_have_watchdog = true;
  bool overlaps = false;  ///< Known only where the plugin is.
};

struct ListedVariant {
  std::string name;
  std::string fingerprint;
  bool in_place = false;
  double speed = 0;
  std::string tuning{};
  std::string shapes{};
};

using BufferId = std::uint64_t;

struct BoundOperand {
  Layout layout;
  Access access = Access::read;
  BufferId buffer = 0;      ///< 0 for host memory.
  std::int64_t offset = 0;  ///< In elements, within the buffer.
  void* host = nullptr;
};

namespace step {
struct Allocate {
  BufferId buffer;
  std::int64_t bytes;
};
struct Write {
  BufferId buffer;
  std::int64_t offset;
  std::span<const std::byte> data;
};
struct Read {
  BufferId buffer;
  std::int64_t offset;
  std::span<std::byte> data;
};
struct Run {
  const char* variant;
  const char* kernel;
  const char* program;
  std::span<const std::byte> params;
  std::span<const BoundOperand> operands;
  bool unproved;
};
}  // namespace step

/// A task is a list of steps, so that it costs a worker one round trip.
using Step = std::variant<step::Allocate, step::Write, step::Read, step::Run>;

/// Thrown at a caller who waited for a session that then ended through someone else's call.
struct SessionEnded {};

/// A task that nobody has waited for. The other fields may be read once it is `settled`.
struct QueuedTask {
  std::atomic<bool> settled = false;
  std::string ran_as;              ///< Empty if the variant ran its own code.
  std::optional<Failure> failure;  ///< Its own, or that of a task queued with it.
};

/// Functions throw `Failure`. A failure that loses a device ends the session, and its buffers.
class Session {
 public:
  using LossHandler = std::function<void(const ListedDevice&, const Failure&, double seconds)>;

  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  const std::vector<ListedDevice>& devices() const { return devices_; }
  /// The plugin's advice, if it lists no device and has any.
  const std::string& why_no_devices() const { return why_no_devices_; }
  /// Whether operands are host addresses, so that nothing need be moved.
  bool shares_memory() const { return shares_memory_; }
  bool ended() const { return ended_; }
  /// `handler` runs before any waiting caller is let in. Without one, a loss ends nothing.
  void on_loss(LossHandler handler) { on_loss_ = std::move(handler); }

  std::vector<ListedVariant> variants(int device, const char* kernel, const char* program,
                                      Monitor& monitor);
  /// Returns the seconds that the steps took, without the wait for other callers. `team`, if given,
  /// does the copying. If they are `suspect`, they run alone, and a loss ends the session but is
  /// not held against the device.
  double execute(int device, std::span<const Step> steps, Monitor& monitor,
                 ThreadTeam* team = nullptr, bool suspect = false);
  /// Queues the steps, or returns null if they cannot be. Whatever is executed later waits for
  /// them, and if they fail, the session ends.
  std::shared_ptr<const QueuedTask> enqueue(int device, std::span<const Step> steps,
                                            double operations, Monitor& monitor);
  /// Waits for what is queued, and for tasks that their callers left.
  void catch_up(int device, Monitor& monitor);
  /// Ends the session when its turn comes, for its memory can no longer be trusted.
  void discard(Monitor& monitor);

  /// Whether one task's transfers can go on while another computes.
  bool overlaps() const { return turns_.channels() > 1; }
  /// Memory that a read reaches without a copy, for as long as this lives. It may be empty.
  struct Landing {
    std::span<std::byte> memory{};
    Turns::Turn lease{nullptr, {0}};
  };
  virtual Landing lease_landing() { return {}; }

  BufferId new_buffer_id() { return ++last_buffer_; }
  /// Never waits: the buffer is freed before the next steps, or by `tidy`.
  void release(BufferId buffer);
  /// Frees the released buffers now, unless the session is busy.
  void tidy() noexcept;
  SpareBuffers& spare_buffers() { return spare_buffers_; }

 protected:
  virtual std::vector<ListedVariant> list_variants(int device, const char* kernel,
                                                   const char* program, Monitor& monitor) = 0;
  /// Returns the seconds spent waiting for other channels.
  virtual double run_steps(int channel, int device, std::span<const Step> steps, Monitor& monitor,
                           ThreadTeam* team) = 0;
  virtual void free_buffers(int channel, std::span<const BufferId> buffers) noexcept = 0;
  virtual void end() noexcept { ended_ = true; }

  // Only a worker can go on while nobody waits. All but the first are called with every channel.
  virtual bool can_queue(std::span<const Step>) const { return false; }
  virtual bool backlog_is_full() const { return false; }
  virtual std::shared_ptr<const QueuedTask> queue_steps(int, std::span<const Step>, double) {
    return nullptr;
  }
  /// Waits until neither `backlog_` nor `unanswered_` holds.
  virtual void settle(Monitor&) {}

  std::vector<ListedDevice> devices_;
  std::string why_no_devices_;
  bool shares_memory_ = false;
  bool concurrent_ = false;
  Turns turns_;
  std::atomic<bool> backlog_ = false;     ///< Some tasks are queued.
  std::atomic<bool> unanswered_ = false;  ///< A caller has left without its reply.

 private:
  enum class Need { channel, all, suspect, queue };

  template <class Function>
  double take_turn(int device, Monitor& monitor, Need need, const Function& function);
  void settle_or_end(int device, Monitor& monitor);
  void lose(const Failure* blamed, int device, double seconds);
  void free_released(int channel) noexcept;

  std::atomic<bool> ended_ = false;
  LossHandler on_loss_;
  std::mutex losing_;
  std::atomic<BufferId> last_buffer_ = 0;
  std::mutex released_mutex_;
  std::vector<BufferId> released_;
  std::atomic<bool> any_released_ = false;
  SpareBuffers spare_buffers_;
};

/// A live session, and the number by which it knows one device.
struct Connection {
  std::shared_ptr<Session> session;
  int index = 0;
};

/// Device memory that the core owns. It does not keep its session alive.
class DeviceBuffer {
 public:
  DeviceBuffer(const std::shared_ptr<Session>& session, int device)
      : session_(session), device_(device), id_(session->new_buffer_id()) {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() {
    if (const auto owner = session()) owner->release(id_);
  }

  /// Null once the session has ended.
  std::shared_ptr<Session> session() const {
    auto owner = session_.lock();
    return owner && !owner->ended() ? owner : nullptr;
  }
  /// Forgets the session, so that the buffer is not given back to it.
  void disown() { session_.reset(); }
  int device() const { return device_; }
  BufferId id() const { return id_; }

 private:
  std::weak_ptr<Session> session_;
  int device_;
  BufferId id_;
};

}  // namespace locum::detail
