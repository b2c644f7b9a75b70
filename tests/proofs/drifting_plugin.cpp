// The CPU plugin as a device that is not trusted. Its variant "drifts" passes every proof, and
// afterwards takes an expression's first number to be a little larger.
#include "locum/plugin.hpp"
#include "locum/tasks/elementwise.h"
#include "locum/tasks/reduce.h"
#include "platform/library.hpp"

namespace {

locum_plugin cpu;

locum_outcome list_variants(void*, std::int32_t, const char*, const char*,
                            void (*add)(void*, const locum_variant*), void* list, locum_status*) {
  for (const char* name : {"faithful", "drifts"}) {
    const locum_variant variant{sizeof variant, name, "", 0, 0};
    add(list, &variant);
  }
  return LOCUM_OK;
}

void drift(std::span<std::byte> steps) {
  for (locum_ew_step step; steps.size() >= sizeof step; steps = steps.subspan(sizeof step)) {
    std::memcpy(&step, steps.data(), sizeof step);
    if (step.operation != LOCUM_EW_SCALAR) continue;
    step.real += step.dtype == LOCUM_F32 ? 0.125 : 1;
    std::memcpy(steps.data(), &step, sizeof step);
    return;
  }
}

locum_outcome run(void* instance, std::int32_t device, const char* variant, const locum_task* task,
                  const locum_control* control, locum_status* status) {
  const auto* const given = static_cast<const std::byte*>(task->params);
  std::vector params(given, given + task->params_size);
  const bool reduces = std::string_view(task->kernel).starts_with(LOCUM_REDUCE_KERNEL);
  if (variant == std::string_view("drifts") && (task->flags & LOCUM_TASK_UNPROVED) == 0)
    drift(std::span(params).subspan(reduces ? sizeof(locum_reduce_params) : 0));
  locum_task changed = *task;
  changed.params = params.data();
  std::string best;
  const auto keep_first = [](void* name, const locum_variant* one) {
    if (static_cast<std::string*>(name)->empty()) *static_cast<std::string*>(name) = one->name;
  };
  cpu.list_variants(instance, device, task->kernel, task->program, keep_first, &best, status);
  return cpu.run(instance, device, best.c_str(), &changed, control, status);
}

locum_outcome list_devices(void*, void (*add)(void*, const locum_device*), void* list,
                           locum_status*) {
  const locum_device device{sizeof device,    "drifting",       "", "drifting",
                            LOCUM_DEVICE_GPU, LOCUM_DEVICE_F64, 0,  0};
  add(list, &device);
  return LOCUM_OK;
}

}  // namespace

extern "C" const locum_plugin* locum_plugin_entry(std::uint32_t version) {
  static const locum_plugin table = [version] {
    void* const entry = locum::os::load_entry_point(CPU_PLUGIN, "locum_plugin_entry");
    locum_plugin ours = cpu = *reinterpret_cast<decltype(&locum_plugin_entry)>(entry)(version);
    ours.name = "drifting";
    ours.flags = 0;
    ours.list_devices = list_devices;
    ours.list_variants = list_variants;
    ours.run = run;
    return ours;
  }();
  return &table;
}
