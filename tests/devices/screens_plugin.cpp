// The CPU plugin as a device that cannot sweep in f64, so that even a short series is screened.
#include "locum/plugin.hpp"
#include "platform/library.hpp"

namespace {

locum_plugin cpu;

locum_outcome list_variants(void* instance, std::int32_t device, const char* kernel,
                            const char* program, void (*add)(void*, const locum_variant*),
                            void* list, locum_status* status) {
  if (std::string_view(program).ends_with("sweep/f64")) return LOCUM_UNSUPPORTED;
  return cpu.list_variants(instance, device, kernel, program, add, list, status);
}

}  // namespace

extern "C" const locum_plugin* locum_plugin_entry(std::uint32_t version) {
  static const locum_plugin table = [version] {
    void* const entry = locum::os::load_entry_point(CPU_PLUGIN, "locum_plugin_entry");
    locum_plugin ours = cpu = *reinterpret_cast<decltype(&locum_plugin_entry)>(entry)(version);
    ours.name = "screens";
    ours.flags = 0;
    ours.list_variants = list_variants;
    return ours;
  }();
  return &table;
}
