// Three GPUs for the toy kernel that take as long as they are told, and misbehave as the script
// says. A rule's variant is a device's name. It is built twice: in the host's process, and
// isolated.
//   LOCUM_TEST_PACES  each device's microseconds for an element, such as "300 100 0"
//   LOCUM_TEST_CHAOS  a seed: each call then takes a random time, and some fail
#include <mutex>
#include <random>
#include <sstream>

#include "locum/plugin.hpp"
#include "support/script.hpp"

namespace locum::test {
namespace {

constexpr std::array names{"zero", "one", "two"};

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

class Backend {
 public:
  explicit Backend(plugin::Host) : random_(std::atoi(setting("LOCUM_TEST_CHAOS").c_str())) {
    std::istringstream(setting("LOCUM_TEST_PACES")) >> paces_[0] >> paces_[1] >> paces_[2];
  }

  static std::vector<plugin::Device> devices() {
    std::vector<plugin::Device> devices;
    devices.reserve(names.size());
    for (const char* name : names) {
      devices.push_back({name, "test 1.0", name, LOCUM_DEVICE_GPU,
                         LOCUM_DEVICE_F64 | LOCUM_DEVICE_OVERLAPS, 0, 64 << 20});
    }
    return devices;
  }

  static std::vector<plugin::Variant> variants(int, std::string_view kernel, std::string_view) {
    if (kernel != "toy") throw plugin::Failure(LOCUM_UNSUPPORTED, "no such kernel");
    return {{"fast", "1", 0, 1e11}, {"safe", "1", 0, 1e10}};
  }

  void run(int device, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control) {
    const locum_operand& x = task.operand(0);
    const locum_operand& y = task.operand(1);
    if (task.program() == "passed on" && variant == "fast") control.ran_as("safe");
    const Busy busy(running_.at(device));
    const Rule* rule = task.unproved() ? nullptr : enter("run", device);
    for (std::int64_t i = 0; i < y.shape[0]; ++i) {
      double& result = task.data<double>(1)[i * y.strides[0]];
      result = (y.access == LOCUM_WRITE ? 0 : result) + 2 * task.data<double>(0)[i * x.strides[0]];
    }
    if (task.unproved()) return;
    // Chaos spares the tasks that make resident results, since no check could see those.
    const bool is_checked = y.access != LOCUM_WRITE;
    if ((rule != nullptr && rule->action == Action::garble) || (is_checked && roll(150) == 1))
      task.data<double>(1)[0] = -1;
    pause(paces_.at(device) * y.shape[0], control);
    queued_ = task.no_wait();
  }

  void finish_queued(int device) {
    queued_ = false;
    enter("finish", device);
  }

  void* allocate(int device, std::int64_t size) {
    enter("allocate", device);
    ++Script::shared().live_buffers;
    return new std::byte[size];
  }
  void free(int, void* buffer) const {
    if (queued_) std::abort();
    --Script::shared().live_buffers;
    delete[] static_cast<std::byte*>(buffer);
  }
  void write(int device, void* buffer, std::int64_t offset, const void* data, std::int64_t size) {
    enter("write", device);
    std::memcpy(static_cast<std::byte*>(buffer) + offset, data, size);
  }
  void read(int device, void* buffer, std::int64_t offset, void* data, std::int64_t size) {
    enter("read", device);
    std::memcpy(data, static_cast<std::byte*>(buffer) + offset, size);
  }

 private:
  struct Busy {
    explicit Busy(std::atomic<int>& of) : count(of) { ++count; }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { --count; }
    std::atomic<int>& count;
  };

  static void pause(std::int64_t microseconds, const plugin::Control& control) {
    using Clock = std::chrono::steady_clock;
    const auto end = Clock::now() + std::chrono::microseconds(microseconds);
    while (Clock::now() < end) {
      std::this_thread::sleep_until(std::min(end, Clock::now() + std::chrono::milliseconds(10)));
      control.progress(0);
      control.throw_if_cancelled();
    }
  }

  /// From 1 to `sides`, or 0 without chaos.
  unsigned roll(unsigned sides) {
    const std::lock_guard lock(mutex_);
    return chaos_ ? 1 + random_() % sides : 0;
  }

  const Rule* enter(std::string_view point, int device) {
    // What plugin.h promises.
    if (point != "run" && queued_) std::abort();
    if (point == "run" && running_.at(device) > 1 && FLAGS == LOCUM_PLUGIN_ISOLATE) std::abort();
    if (point != "run" && running_.at(device) > 0) Script::shared().enter("overlap");

    std::this_thread::sleep_for(std::chrono::microseconds(roll(4) == 1 ? roll(2000) : 0));
    const unsigned fault = roll(400);
    if (fault == 1) throw plugin::Failure(LOCUM_DEVICE_LOST, "chaos");
    if (fault == 2)
      throw plugin::Failure(LOCUM_LAUNCH_REFUSED, "chaos", 0, LOCUM_STATUS_THIS_TASK_ONLY);
    if (fault > 390) throw plugin::Failure(LOCUM_OUT_OF_MEMORY, "chaos");
    const Rule* rule = Script::shared().enter(point, names.at(device));
    if (rule != nullptr && rule->action == Action::fail)
      throw plugin::Failure(rule->outcome, "scripted", rule->code, rule->flags);
    return rule;
  }

  std::array<std::int64_t, 3> paces_{};
  std::array<std::atomic<int>, 3> running_{};
  std::atomic<bool> queued_ = false;
  bool chaos_ = !setting("LOCUM_TEST_CHAOS").empty();
  std::mutex mutex_;
  std::mt19937 random_;
};

}  // namespace
}  // namespace locum::test

LOCUM_DEFINE_PLUGIN(locum::test::Backend, NAME, FLAGS)
