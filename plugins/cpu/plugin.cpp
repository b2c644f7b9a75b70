// The CPU backend: one device, with a variant for each instruction set.
#include <hwy/highway.h>
#include <oneapi/tbb/version.h>

#include "../common/kernel_table.hpp"
#include "kernel.hpp"
#include "platform/processor.hpp"

namespace locum::cpu {
namespace {

constexpr std::array kernels{&gemm, &elementwise,  &matrix_profile, &reduce,
                             &user, &elementwise2, &reduce2,        &matrix_profile_screen};

class Backend {
 public:
  explicit Backend(plugin::Host host) : pool_(host.threads()), targets_(supported_targets()) {}

  std::vector<plugin::Device> devices() const {
    using std::to_string;
    const std::string name = os::processor_name();
    const std::string driver = "oneTBB " + to_string(TBB_VERSION_MAJOR) + '.' +
                               to_string(TBB_VERSION_MINOR) + ", Highway " + to_string(HWY_MAJOR) +
                               '.' + to_string(HWY_MINOR) + '.' + to_string(HWY_PATCH);
    return {{name, driver, name + '|' + driver, LOCUM_DEVICE_CPU, LOCUM_DEVICE_F64}};
  }

  std::vector<plugin::Variant> variants(int, std::string_view kernel,
                                        std::string_view program) const {
    const Kernel& found = plugin::kernel_named(kernels, kernel);
    const std::uint32_t flags = found.flags(program);
    if (!found.only_variant.empty()) {
      return {{std::string(found.only_variant), "", flags,
               speed_of(targets_.back()) * pool_.threads()}};
    }
    std::vector<plugin::Variant> variants;
    variants.reserve(targets_.size());
    for (const Target target : targets_) {
      variants.push_back(
          {std::string(name_of(target)), "", flags, speed_of(target) * pool_.threads()});
    }
    return variants;
  }

  void run(int, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control) {
    const Kernel& kernel = plugin::kernel_named(kernels, task.kernel());
    const auto target = kernel.only_variant.empty() ? std::ranges::find(targets_, variant, name_of)
                                                    : targets_.begin();
    if (target == targets_.end()) throw plugin::Failure(LOCUM_UNSUPPORTED, "no such variant");
    kernel.run({task, control, pool_, *target});
  }

 private:
  Pool pool_;
  std::vector<Target> targets_;
};

}  // namespace
}  // namespace locum::cpu

LOCUM_DEFINE_PLUGIN(locum::cpu::Backend, "cpu", LOCUM_PLUGIN_LAST_RESORT | LOCUM_PLUGIN_THREAD_SAFE)
