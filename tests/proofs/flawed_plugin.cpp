// A plugin whose variants each break one clause of a task's contract, which its name describes.
#include <complex>

#include "locum/plugin.hpp"
#include "locum/tasks/elementwise.h"
#include "locum/tasks/gemm.h"

namespace {

using namespace locum::plugin;
using Complex = std::complex<double>;

/// A c128 product, which is right but for the flaw.
class Multiplication {
 public:
  Multiplication(std::string_view flaw, const Task& task)
      : flaw_(flaw), task_(task), params_(task.params<locum_gemm_params>()) {}

  void run() const {
    const std::int64_t* shape = task_.operand(LOCUM_GEMM_C).shape;
    for (std::int64_t index = 0; index < shape[0] * shape[1] * shape[2]; ++index) {
      write(index / shape[2] / shape[1], index / shape[2] % shape[1], index % shape[2]);
    }
  }

 private:
  Complex& at(int operand, std::int64_t matrix, std::int64_t i, std::int64_t j) const {
    const locum_operand& it = task_.operand(operand);
    const bool dense = flaw_ == "ignores_padding" && it.strides[2] == 1 && it.strides[1] > 1;
    return task_.data<Complex>(
        operand)[matrix * it.strides[0] + i * (dense ? it.shape[2] : it.strides[1]) +
                 j * it.strides[2]];
  }

  void write(std::int64_t matrix, std::int64_t i, std::int64_t j) const {
    const std::int64_t depth = task_.operand(LOCUM_GEMM_A).shape[2];
    const Complex alpha(params_.alpha[0], params_.alpha[1]);
    const Complex beta(params_.beta[0], params_.beta[1]);
    Complex sum;
    for (std::int64_t p = 0; p < depth; ++p) {
      const Complex a = at(LOCUM_GEMM_A, matrix, i, p);
      const Complex b = at(LOCUM_GEMM_B, matrix, p, j);
      sum += (params_.conjugate_a ? conj(a) : a) * (params_.conjugate_b ? conj(b) : b);
    }
    Complex& c = at(LOCUM_GEMM_C, matrix, i, j);
    const Complex old = at(task_.operand_count() - 1, matrix, i, j);
    if (flaw_ == "returns_if_beta_is_1_and_no_terms" && depth == 0 && beta == 1.0) return;
    const bool reads_old = flaw_ == "reads_c" || (flaw_ == "scales_c_if_no_terms" && depth == 0) ||
                           (flaw_ == "tests_real_beta" ? beta.real() != 0 : beta != 0.0);
    const bool scales = flaw_ != "drops_alpha_if_no_beta" || beta != 0.0;
    c = (scales ? alpha * sum : sum) + (reads_old ? beta * old : 0);
  }

  std::string_view flaw_;
  const Task& task_;
  locum_gemm_params params_;
};

class Backend {
 public:
  explicit Backend(Host) {}

  static std::vector<Device> devices() {
    return {{"flawed", "", "flawed", LOCUM_DEVICE_CPU, LOCUM_DEVICE_F64}};
  }

  static std::vector<Variant> variants(int, std::string_view kernel, std::string_view program) {
    if (kernel == LOCUM_EW_KERNEL && program.starts_with("f64")) {
      return {{"zeros", "1"}, {"sevens", "1"}, {"nan", "1"}};
    }
    if (kernel != LOCUM_GEMM_KERNEL || program != "c128") throw Failure(LOCUM_UNSUPPORTED, "no");
    return {{"right"},
            {"reads_c"},
            {"scales_c_if_no_terms"},
            {"returns_if_beta_is_1_and_no_terms"},
            {"tests_real_beta"},
            {"drops_alpha_if_no_beta"},
            {"ignores_padding"}};
  }

  static void run(int, std::string_view variant, const Task& task, const Control&) {
    if (task.kernel() == LOCUM_GEMM_KERNEL) return Multiplication(variant, task).run();
    const locum_operand& output = task.operand(0);
    std::int64_t count = 1;
    for (int axis = 0; axis < output.rank; ++axis) count *= output.shape[axis];
    std::fill_n(task.data<double>(0), count,
                variant == "zeros"    ? 0
                : variant == "sevens" ? 7
                                      : NAN);
  }
};

}  // namespace

LOCUM_DEFINE_PLUGIN(Backend, "flawed", 0)
