// A backend for the toy kernel that misbehaves as the script says. It is built three times:
//   steady  the last resort, which ignores the script but for "steady" rules
//   local   in the host's process, with device memory
//   remote  the same, isolated, with two units
#include "locum/plugin.hpp"
#include "support/script.hpp"

#ifdef NEEDY
extern "C" int needed();
[[maybe_unused]] static const int from_another_library = needed();
#endif

namespace locum::test {
namespace {

constexpr bool steady = (FLAGS & LOCUM_PLUGIN_LAST_RESORT) != 0;

std::string unit_name() {
  const char* name = std::getenv("LOCUM_TEST_UNIT");
  return name == nullptr ? "one" : name;
}

/// Only the first unit is faulty, so that the second can stand in for it.
const Rule* enter(std::string_view point, std::string_view variant = {}, std::int64_t size = 0) {
  if (unit_name() != "one" || (steady && point != "steady")) return nullptr;
  const Rule* rule = Script::shared().enter(point, variant, size);
  if (rule != nullptr && rule->action == Action::fail) {
    throw plugin::Failure(rule->outcome, "scripted", rule->code, rule->flags);
  }
  return rule;
}

class Backend {
 public:
  explicit Backend(plugin::Host host) : host_(host) { enter("create"); }

  static std::vector<plugin::Unit> units() {
    return {{"one", {"LOCUM_TEST_UNIT=one"}},
            {"two", {"LOCUM_TEST_UNIT=two"}},
            {"two again", {"LOCUM_TEST_UNIT=two"}}};
  }

  std::vector<plugin::Device> devices() const {
    enter("devices");
    host_.log(LOCUM_LOG_INFO, "listing devices");
    const bool gpu = !steady && unit_name() == "one";
    return {{"Scripted " + unit_name(), "test 1.0", unit_name(),
             gpu ? LOCUM_DEVICE_GPU : LOCUM_DEVICE_CPU, LOCUM_DEVICE_F64, 0,
             steady ? 0 : 64 << 20}};
  }

  std::vector<plugin::Variant> variants(int, std::string_view kernel,
                                        std::string_view program) const {
    enter("variants");
    if (kernel != "toy") throw plugin::Failure(LOCUM_UNSUPPORTED, "no such kernel");
    if (program == "not at home" && steady) throw plugin::Failure(LOCUM_UNSUPPORTED, "not here");
    if (steady) return {{"plain", "", LOCUM_VARIANT_IN_PLACE, 1e9}};
    if (program == "unknown speed") return {{"fast", "1", 0, 0}};
    if (program == "said to be slow") return {{"fast", "1", 0, 1e6}};
    return {{"fast", "1", LOCUM_VARIANT_IN_PLACE, 1e11}, {"safe", "1", 0, 1e10}};
  }

  /// y += 2x. A task that is applied twice, or not at all, shows.
  void run(int, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control) const {
    if (task.program() == "passed on" && variant == "fast") control.ran_as("safe");
    const locum_operand& x = task.operand(0);
    const locum_operand& y = task.operand(1);
    for (std::int64_t i = 0; i < y.shape[0] && y.access == LOCUM_WRITE; ++i) {
      task.data<double>(1)[i * y.strides[0]] = 0;
    }
    for (std::int64_t i = 0; i < y.shape[0] && !steady; ++i)
      task.data<double>(1)[i * y.strides[0]] += 1;
    const Rule* rule = enter(steady            ? "steady"
                             : task.unproved() ? "prove"
                                               : "run",
                             variant, y.shape[0]);
    for (std::int64_t i = 0; i < y.shape[0]; ++i) {
      task.data<double>(1)[i * y.strides[0]] +=
          2 * task.data<double>(0)[i * x.strides[0]] - !steady;
    }
    if (rule != nullptr && rule->action == Action::garble) task.data<double>(1)[0] = -1;
    for (int ms = 0; rule != nullptr && rule->action == Action::slow && ms < rule->code; ms += 10) {
      sleep_milliseconds(10);
      control.progress(static_cast<double>(ms) / rule->code);
      control.throw_if_cancelled();
    }
  }

#if DEVICE_MEMORY
  void* allocate(int, std::int64_t size) const {
    enter("allocate", {}, size);
    ++Script::shared().live_buffers;
    return new std::byte[size];
  }
  void free(int, void* buffer) const {
    --Script::shared().live_buffers;
    delete[] static_cast<std::byte*>(buffer);
  }
  void write(int, void* buffer, std::int64_t offset, const void* data, std::int64_t size) const {
    enter("write", {}, size);
    std::memcpy(static_cast<std::byte*>(buffer) + offset, data, size);
  }
  void read(int, void* buffer, std::int64_t offset, void* data, std::int64_t size) const {
    const Rule* rule = enter("read", {}, size);
    std::memcpy(data, static_cast<std::byte*>(buffer) + offset, size);
    if (rule != nullptr && rule->action == Action::garble) std::memset(data, 0x41, size);
  }
#endif

 private:
  plugin::Host host_;
};

}  // namespace
}  // namespace locum::test

LOCUM_DEFINE_PLUGIN(locum::test::Backend, NAME, FLAGS)
