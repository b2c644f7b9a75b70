// The example plugin, whose CBLAS calls dgemm_. CALLS_BLAS_IN is "caller", "thread" or "worker".
#include <cstdlib>
#include <future>

#include "locum/plugin.hpp"

#define locum_plugin_entry entry_of_the_example
#include "../../examples/blas-plugin/blas_plugin.cpp"
#undef locum_plugin_entry

namespace {

bool calls_in(std::string_view place) {
  const char* wanted = std::getenv("CALLS_BLAS_IN");
  return wanted != nullptr && wanted == place;
}

struct Placed : Backend {
  using Backend::Backend;

  void run(int device, std::string_view variant, const Task& task, const Control& control) const {
    const auto launch = calls_in("thread") ? std::launch::async : std::launch::deferred;
    std::async(launch, [&] { Backend::run(device, variant, task, control); }).get();
  }
};

}  // namespace

LOCUM_DEFINE_PLUGIN(Placed, "blas", calls_in("worker") ? LOCUM_PLUGIN_ISOLATE : 0)
