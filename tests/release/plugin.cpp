// A C++ plugin of release 0.1.0, with units and device memory. Its kernel "scale" is y = factor x.
#include <locum/plugin.hpp>

namespace {

namespace plugin = locum::plugin;

class Scaler {
 public:
  explicit Scaler(plugin::Host host) {
    const std::vector<unsigned char> bytes{1, 2, 3};
    host.log(LOCUM_LOG_WARN, "the scaler has " + std::to_string(host.threads()) + " thread");
    host.cache_store("scaler", bytes);
    if (host.has_cache() && host.cache_load("scaler") != bytes) {
      throw plugin::Failure(LOCUM_DEVICE_LOST, "the cache lost an entry");
    }
  }

  static std::vector<plugin::Unit> units() { return {{"only", {"SCALER_UNIT=only"}}}; }

  std::vector<plugin::Device> devices() const {
    return {{"Scaler", "scaler 1", "key", LOCUM_DEVICE_GPU, LOCUM_DEVICE_F64, 1 << 30, 1 << 28}};
  }

  std::vector<plugin::Variant> variants(int, std::string_view kernel, std::string_view) const {
    if (kernel != "scale") throw plugin::Failure(LOCUM_UNSUPPORTED, "it only scales");
    return {{"refused"}, {"wrong"}, {"right", "", 0, 1e9}};
  }

  void run(int, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control) const {
    if (variant == "refused") throw plugin::Failure(LOCUM_LAUNCH_REFUSED, "too wide", -54);
    const double factor = task.params<double>() + (variant == "wrong" ? 1 : 0);
    const locum_operand& x = task.operand(0);
    const locum_operand& y = task.operand(1);
    for (std::int64_t i = 0; i < x.shape[0]; ++i) {
      task.data<double>(1)[i * y.strides[0]] = factor * task.data<double>(0)[i * x.strides[0]];
    }
    control.throw_if_cancelled();
    control.progress(1);
  }

  void* allocate(int, std::int64_t size) const { return new char[size]; }
  void free(int, void* buffer) const { delete[] static_cast<char*>(buffer); }
  void write(int, void* buffer, std::int64_t offset, const void* data, std::int64_t size) const {
    std::memcpy(static_cast<char*>(buffer) + offset, data, size);
  }
  void read(int, void* buffer, std::int64_t offset, void* data, std::int64_t size) const {
    std::memcpy(data, static_cast<char*>(buffer) + offset, size);
  }
};

}  // namespace

LOCUM_DEFINE_PLUGIN(Scaler, "scaler", LOCUM_PLUGIN_ISOLATE)
