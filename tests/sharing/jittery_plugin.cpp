// The CPU plugin as three devices, whose tasks take random times and now and then run out of
// memory.
#include <atomic>
#include <numeric>
#include <random>
#include <thread>

#include "locum/plugin.hpp"
#include "platform/library.hpp"

namespace {

locum_plugin cpu;

locum_outcome list_devices(void*, void (*add)(void*, const locum_device*), void* list,
                           locum_status*) {
  for (const char* name : {"a", "b", "c"}) {
    const locum_device device{sizeof device,    name, "", name, LOCUM_DEVICE_GPU,
                              LOCUM_DEVICE_F64, 0,    0};
    add(list, &device);
  }
  return LOCUM_OK;
}

locum_outcome list_variants(void* instance, std::int32_t, const char* kernel, const char* program,
                            void (*add)(void*, const locum_variant*), void* list,
                            locum_status* status) {
  return cpu.list_variants(instance, 0, kernel, program, add, list, status);
}

std::int64_t elements_of(const locum_task& task) {
  std::int64_t elements = 0;
  for (const locum_operand* one : std::span(task.operands, task.operand_count))
    elements +=
        std::accumulate(one->shape, one->shape + one->rank, std::int64_t{1}, std::multiplies());
  return elements;
}

locum_outcome run(void* instance, std::int32_t, const char* variant, const locum_task* task,
                  const locum_control* control, locum_status* status) {
  static std::atomic<unsigned> calls = 0;
  std::mt19937 random(calls++);
  const locum_outcome outcome = cpu.run(instance, 0, variant, task, control, status);
  if ((task->flags & LOCUM_TASK_UNPROVED) != 0) return outcome;
  std::this_thread::sleep_for(std::chrono::microseconds(random() % 6000));
  return random() % 4 == 0 && elements_of(*task) > 100'000 ? LOCUM_OUT_OF_MEMORY : outcome;
}

}  // namespace

extern "C" const locum_plugin* locum_plugin_entry(std::uint32_t version) {
  static const locum_plugin table = [version] {
    void* const entry = locum::os::load_entry_point(CPU_PLUGIN, "locum_plugin_entry");
    locum_plugin ours = cpu = *reinterpret_cast<decltype(&locum_plugin_entry)>(entry)(version);
    ours.name = "jittery";
    ours.flags = LOCUM_PLUGIN_THREAD_SAFE;
    ours.list_devices = list_devices;
    ours.list_variants = list_variants;
    ours.run = run;
    return ours;
  }();
  return &table;
}
