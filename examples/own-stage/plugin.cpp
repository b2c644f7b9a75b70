// Runs the kernel "polynomial". Operands: 0 coefficients, the highest power first; 1 x; 2 y.
// Set HORNER_FAULT to "wrong" or "crash" to make the first device misbehave.
#include <cmath>
#include <cstdlib>
#include <locum/plugin.hpp>

namespace {

using namespace locum::plugin;

class Backend {
 public:
  explicit Backend(Host) {}

  std::vector<Device> devices() const {
    return {{"Horner A", "example 1.0", "a", LOCUM_DEVICE_ACCELERATOR, LOCUM_DEVICE_F64},
            {"Horner B", "example 1.0", "b", LOCUM_DEVICE_ACCELERATOR, LOCUM_DEVICE_F64}};
  }

  std::vector<Variant> variants(int, std::string_view kernel, std::string_view) const {
    if (kernel != "polynomial") throw Failure(LOCUM_UNSUPPORTED, "only polynomials");
    return {{"fused"}};
  }

  void run(int device, std::string_view, const Task& task, const Control&) const {
    const char* setting = std::getenv("HORNER_FAULT");
    const std::string_view fault = device == 0 && setting != nullptr ? setting : "";
    if (fault == "crash") std::abort();
    const auto at = [&](int operand, std::int64_t i) -> double& {
      return task.data<double>(operand)[i * task.operand(operand).strides[0]];
    };
    for (std::int64_t i = 0; i < task.operand(2).shape[0]; ++i) {
      double y = fault == "wrong" ? 1 : 0;
      for (std::int64_t k = 0; k < task.operand(0).shape[0]; ++k)
        y = std::fma(y, at(1, i), at(0, k));
      at(2, i) = y;
    }
  }
};

}  // namespace

LOCUM_DEFINE_PLUGIN(Backend, "horner", LOCUM_PLUGIN_ISOLATE)
