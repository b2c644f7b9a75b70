// The OpenCL backend: every device of every driver that is found.
#include <atomic>
#include <deque>

#include "../common/kernel_table.hpp"
#include "device.hpp"
#include "discovery.hpp"
#include "errors.hpp"

namespace locum::opencl {
namespace {

constexpr std::array kernels{&gemm, &elementwise,  &matrix_profile, &reduce,
                             &user, &elementwise2, &reduce2,        &matrix_profile_screen};

class Backend {
 public:
  explicit Backend(plugin::Host host) : host_(host) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  ~Backend() {
    // After a loss, even releasing an object can hang, so the driver is left alone.
    if (lost_) (void)entries_.release();
  }

  static std::vector<plugin::Unit> units() { return installed_drivers(); }

  std::vector<plugin::Device> devices() {
    std::vector<plugin::Device> devices;
    translated([&] {
      const std::vector<cl::Platform> platforms = all_platforms();
      for (const cl::Platform& platform : platforms) add_devices_of(platform);
      if (entries_->empty()) throw no_devices(platforms);
    });
    for (const Entry& entry : *entries_) devices.push_back(entry.facts.listed);
    return devices;
  }

  std::vector<plugin::Variant> variants(int device, std::string_view kernel,
                                        std::string_view program) {
    return plugin::kernel_named(kernels, kernel).variants(entries_->at(device).facts, program);
  }

  void run(int device, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control) {
    translated([&] {
      open(device).run(plugin::kernel_named(kernels, task.kernel()), variant, task, control);
    });
  }

  void finish_queued(int device) {
    translated([&] { open(device).finish(); });
  }

  void* allocate(int device, std::int64_t size) {
    std::unique_ptr<Allocation> allocation;
    translated([&] { allocation = open(device).memory().allocate(size); });
    return allocation.release();
  }

  void free(int device, void* buffer) noexcept {
    if (lost_) return;
    (*entries_)[device].open->memory().free(
        std::unique_ptr<Allocation>(static_cast<Allocation*>(buffer)));
  }

  void write(int device, void* buffer, std::int64_t offset, const void* data, std::int64_t size) {
    const Allocation& to = *static_cast<Allocation*>(buffer);
    translated([&] { open(device).transfers().write(to, offset, data, size); });
  }

  void read(int device, void* buffer, std::int64_t offset, void* data, std::int64_t size) {
    const Allocation& from = *static_cast<Allocation*>(buffer);
    translated([&] { open(device).transfers().read(from, offset, data, size); });
  }

 private:
  struct Entry {
    cl::Device device;
    Facts facts;
    std::unique_ptr<OpenDevice> open{};  ///< A context takes time, so it waits for the first task.
  };

  void add_devices_of(const cl::Platform& platform) {
    std::vector<std::string> keys;
    for (const cl::Device& device : devices_of(platform)) {
      Facts facts(platform, device);
      // Identical cards are told apart by their position. It is counted within the platform, so a
      // platform that is listed twice gives equal keys, and the core drops the second copy.
      keys.push_back(facts.listed.key);
      facts.listed.key += '#' + std::to_string(std::ranges::count(keys, keys.back()));
      entries_->push_back({device, std::move(facts)});
    }
  }

  OpenDevice& open(int device) {
    Entry& entry = entries_->at(device);
    const std::lock_guard lock(opening_);
    if (!entry.open) entry.open = std::make_unique<OpenDevice>(host_, entry.facts, entry.device);
    return *entry.open;
  }

  /// Turns OpenCL's errors into failures. Running out of memory also frees the spare buffers.
  template <class Function>
  void translated(const Function& function) {
    try {
      try {
        function();
      } catch (const cl::Error& error) {
        throw failure_from(error.err(), error.what());
      }
    } catch (const plugin::Failure& failure) {
      if (failure.outcome() == LOCUM_DEVICE_LOST) lost_ = true;
      const std::lock_guard lock(opening_);
      for (Entry& entry : *entries_) {
        if (failure.outcome() == LOCUM_OUT_OF_MEMORY && entry.open) entry.open->memory().trim();
      }
      throw;
    }
  }

  plugin::Host host_;
  std::unique_ptr<std::deque<Entry>> entries_ = std::make_unique<std::deque<Entry>>();
  std::mutex opening_;
  std::atomic<bool> lost_ = false;
};

}  // namespace
}  // namespace locum::opencl

LOCUM_DEFINE_PLUGIN(locum::opencl::Backend, "opencl", LOCUM_PLUGIN_ISOLATE)
