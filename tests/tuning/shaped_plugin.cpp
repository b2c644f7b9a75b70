// The CPU plugin as an isolated GPU, whose f32 GEMM has the shapes in LOCUM_TEST_SHAPES. The first
// number of a shape is the milliseconds that a task takes, and the script says what goes wrong.
#include "locum/plugin.hpp"
#include "locum/tasks/gemm.h"
#include "platform/library.hpp"
#include "support/script.hpp"

namespace {

using namespace locum::test;

locum_plugin cpu;

const char* setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool has_shapes(std::string_view kernel, std::string_view program) {
  return kernel == LOCUM_GEMM_KERNEL && program == "f32";
}

locum_outcome list_variants(void*, std::int32_t, const char* kernel, const char* program,
                            void (*add)(void*, const locum_variant*), void* list, locum_status*) {
  const char* shapes = has_shapes(kernel, program) ? setting("LOCUM_TEST_SHAPES") : nullptr;
  const locum_tunable_variant entry{
      {sizeof entry, "tiled", "1", LOCUM_VARIANT_TUNABLE, 0}, "tiles", shapes};
  add(list, &entry.variant);
  return LOCUM_OK;
}

locum_outcome run_on_cpu(void* instance, const locum_task* task, const locum_control* control,
                         locum_status* status) {
  std::string best;
  const auto keep_first = [](void* name, const locum_variant* one) {
    if (static_cast<std::string*>(name)->empty()) *static_cast<std::string*>(name) = one->name;
  };
  cpu.list_variants(instance, 0, task->kernel, task->program, keep_first, &best, status);
  return cpu.run(instance, 0, best.c_str(), task, control, status);
}

locum_outcome run(void* instance, std::int32_t, const char* variant, const locum_task* task,
                  const locum_control* control, locum_status* status) {
  if (!has_shapes(task->kernel, task->program)) return run_on_cpu(instance, task, control, status);
  const bool proving = (task->flags & LOCUM_TASK_UNPROVED) != 0;
  const locum::plugin::Task product(*task);
  const std::int64_t* sides = product.operand(LOCUM_GEMM_C).shape;
  // The search's product is only filled in, so that even a slow build times nothing but the shape.
  if (!proving && sides[1] > 100) {
    std::fill_n(product.data<float>(LOCUM_GEMM_C), sides[1] * sides[2], 1.0F);
  } else if (const locum_outcome outcome = run_on_cpu(instance, task, control, status)) {
    return outcome;
  }
  const char* colon = std::strchr(variant, ':');
  const char* shape = colon != nullptr ? colon + 1 : setting("LOCUM_TEST_SHAPES");
  if (!proving) sleep_milliseconds(static_cast<int>(std::strtol(shape, nullptr, 10)));
  const Rule* rule = Script::shared().enter(proving ? "prove" : "run", variant);
  if (rule == nullptr) return LOCUM_OK;
  if (rule->action == Action::garble) ++*product.data<float>(LOCUM_GEMM_C);
  return rule->outcome;
}

locum_outcome list_devices(void*, void (*add)(void*, const locum_device*), void* list,
                           locum_status*) {
  const char* driver = setting("LOCUM_TEST_DRIVER");
  const locum_device device{
      sizeof device, "shaped", driver, driver, LOCUM_DEVICE_GPU, LOCUM_DEVICE_NO_WATCHDOG, 0, 0};
  add(list, &device);
  return LOCUM_OK;
}

}  // namespace

extern "C" const locum_plugin* locum_plugin_entry(std::uint32_t version) {
  static const locum_plugin table = [version] {
    void* const entry = locum::os::load_entry_point(CPU_PLUGIN, "locum_plugin_entry");
    locum_plugin ours = cpu = *reinterpret_cast<decltype(&locum_plugin_entry)>(entry)(version);
    ours.name = "shaped";
    ours.flags = LOCUM_PLUGIN_ISOLATE;
    ours.list_devices = list_devices;
    ours.list_variants = list_variants;
    ours.run = run;
    return ours;
  }();
  return &table;
}
