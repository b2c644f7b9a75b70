// The OpenCL backend: every device of every platform that the ICD loader finds.
#include <deque>

#include "device.hpp"
#include "errors.hpp"
#include "units.hpp"

namespace locum::opencl {
namespace {

constexpr std::array kernels{&gemm, &elementwise, &matrix_profile, &reduce};

const Kernel& kernel_named(std::string_view name) {
  for (const Kernel* kernel : kernels) {
    if (kernel->name == name) return *kernel;
  }
  throw plugin::Failure(LOCUM_UNSUPPORTED, "no kernel " + std::string(name));
}

/// Having no platform, or a platform having no device, is a normal state.
template <class Item, class Query>
std::vector<Item> listed(cl_int none, const Query& query) {
  std::vector<Item> items;
  try {
    query(&items);
  } catch (const cl::Error& error) {
    if (error.err() != none) throw;
  }
  return items;
}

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
      const auto platforms = listed<cl::Platform>(CL_PLATFORM_NOT_FOUND_KHR,
                                                  [](auto* list) { cl::Platform::get(list); });
      for (const cl::Platform& platform : platforms) add_devices_of(platform);
    });
    for (const Entry& entry : *entries_) devices.push_back(entry.facts.listed);
    return devices;
  }

  std::vector<plugin::Variant> variants(int device, std::string_view kernel,
                                        std::string_view program) {
    return kernel_named(kernel).variants(entries_->at(device).facts, program);
  }

  void run(int device, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control) {
    translated([&] { open(device).run(kernel_named(task.kernel()), variant, task, control); });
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
    translated([&] { open(device).memory().write(to, offset, data, size); });
  }

  void read(int device, void* buffer, std::int64_t offset, void* data, std::int64_t size) {
    const Allocation& from = *static_cast<Allocation*>(buffer);
    translated([&] { open(device).memory().read(from, offset, data, size); });
  }

 private:
  struct Entry {
    cl::Device device;
    Facts facts;
    std::unique_ptr<OpenDevice> open{};  ///< A context takes time, so it waits for the first task.
  };

  void add_devices_of(const cl::Platform& platform) {
    const auto devices = listed<cl::Device>(
        CL_DEVICE_NOT_FOUND, [&](auto* list) { platform.getDevices(CL_DEVICE_TYPE_ALL, list); });
    std::vector<std::string> keys;
    for (const cl::Device& device : devices) {
      Facts facts(platform, device);
      // Like cards differ by position. A platform that is listed twice gives the same keys twice.
      keys.push_back(facts.listed.key);
      facts.listed.key += '#' + std::to_string(std::ranges::count(keys, keys.back()));
      entries_->push_back({device, std::move(facts)});
    }
  }

  OpenDevice& open(int device) {
    Entry& entry = entries_->at(device);
    if (!entry.open) entry.open = std::make_unique<OpenDevice>(host_, entry.facts, entry.device);
    return *entry.open;
  }

  template <class Function>
  void translated(const Function& function) {
    try {
      try {
        function();
      } catch (const cl::Error& error) {
        throw failure_from(error.err(), error.what());
      }
    } catch (const plugin::Failure& failure) {
      lost_ = lost_ || failure.outcome() == LOCUM_DEVICE_LOST;
      for (Entry& entry : *entries_) {
        if (failure.outcome() == LOCUM_OUT_OF_MEMORY && entry.open) entry.open->memory().trim();
      }
      throw;
    }
  }

  plugin::Host host_;
  std::unique_ptr<std::deque<Entry>> entries_ = std::make_unique<std::deque<Entry>>();
  bool lost_ = false;
};

}  // namespace
}  // namespace locum::opencl

LOCUM_DEFINE_PLUGIN(locum::opencl::Backend, "opencl", LOCUM_PLUGIN_ISOLATE)
