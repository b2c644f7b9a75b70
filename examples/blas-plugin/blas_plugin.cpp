// A third backend for locum: GEMM through the system's CBLAS.
//
//   cmake -S . -B build -DCMAKE_PREFIX_PATH=<locum's prefix> && cmake --build build
//   LOCUM_PLUGIN_PATH=$PWD/build LOCUM_BACKEND=blas locum gemm a.npy b.npy
//
// locum proves it on known answers, samples its results, and sends other kernels to the next
// device.
#include <cblas.h>
#include <dlfcn.h>
#include <locum/tasks/gemm.h>

#include <climits>
#include <complex>
#include <locum/plugin.hpp>

namespace {

using namespace locum::plugin;

/// One matrix of an operand's batch.
template <class T>
struct Matrix {
  Matrix(const Task& task, int operand, std::int64_t index) {
    const locum_operand& it = task.operand(operand);
    data = task.data<T>(operand) + index * it.strides[0];
    rows = it.shape[1];
    columns = it.shape[2];
    row_step = it.strides[1];
    column_step = it.strides[2];
  }

  T& at(std::int64_t i, std::int64_t j) const { return data[i * row_step + j * column_step]; }

  T* data;
  std::int64_t rows, columns, row_step, column_step;
};

/// A matrix as row-major BLAS takes it. One whose strides BLAS cannot describe is copied.
template <class T>
struct BlasMatrix {
  BlasMatrix(const Matrix<T>& it, bool conjugate, bool may_transpose) : data(it.data) {
    const auto leads = [](std::int64_t step, std::int64_t length) {
      return step >= std::max<std::int64_t>(length, 1) && step <= INT_MAX;
    };
    if (!conjugate && it.column_step == 1 && leads(it.row_step, it.columns)) {
      leading = static_cast<int>(it.row_step);
    } else if (may_transpose && it.row_step == 1 && leads(it.column_step, it.rows)) {
      transpose = conjugate ? CblasConjTrans : CblasTrans;
      leading = static_cast<int>(it.column_step);
    } else {
      for (std::int64_t i = 0; i < it.rows * it.columns; ++i) {
        copy.push_back(it.at(i / it.columns, i % it.columns));
        if constexpr (std::is_class_v<T>) copy.back() = conjugate ? conj(copy.back()) : copy.back();
      }
      data = copy.data();
      leading = std::max(1, static_cast<int>(it.columns));
    }
  }

  T* data;
  CBLAS_TRANSPOSE transpose = CblasNoTrans;
  int leading = 1;
  std::vector<T> copy;
};

class Backend {
 public:
  // A call by name would reach a preloaded liblocum_cblas.so, and so come back here for ever. The
  // library's own handle gives its own functions.
  explicit Backend(Host) : library_(dlopen(CBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
    if (library_ == nullptr) throw Failure(LOCUM_UNSUPPORTED, dlerror());
  }
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend() { dlclose(library_); }

  std::vector<Device> devices() const {
    return {{"CBLAS", CBLAS_LIBRARY, CBLAS_LIBRARY, LOCUM_DEVICE_CPU, LOCUM_DEVICE_F64}};
  }

  // Without a fingerprint, each runtime proves the variant anew: the library may have changed.
  std::vector<Variant> variants(int, std::string_view kernel, std::string_view) const {
    if (kernel != LOCUM_GEMM_KERNEL) throw Failure(LOCUM_UNSUPPORTED, "CBLAS serves only gemm");
    return {{.name = "cblas"}};
  }

  void run(int, std::string_view, const Task& task, const Control& control) const {
    const std::string_view type = task.program();
    if (type == "f32") return multiply<float, decltype(cblas_sgemm)>("cblas_sgemm", task, control);
    if (type == "f64") return multiply<double, decltype(cblas_dgemm)>("cblas_dgemm", task, control);
    if (type == "c64") {
      return multiply<std::complex<float>, decltype(cblas_cgemm)>("cblas_cgemm", task, control);
    }
    if (type != "c128") throw Failure(LOCUM_UNSUPPORTED, "no such program");
    multiply<std::complex<double>, decltype(cblas_zgemm)>("cblas_zgemm", task, control);
  }

 private:
  template <class T, class Function>
  void multiply(const char* name, const Task& task, const Control& control) const {
    auto* const gemm = reinterpret_cast<Function*>(dlsym(library_, name));
    if (gemm == nullptr)
      throw Failure(LOCUM_UNSUPPORTED, CBLAS_LIBRARY " lacks " + std::string(name));
    const auto params = task.params<locum_gemm_params>();
    const std::int64_t batch = task.operand(LOCUM_GEMM_C).shape[0];
    for (std::int64_t index = 0; index < batch; ++index) {
      control.throw_if_cancelled();
      const Matrix<T> a(task, LOCUM_GEMM_A, index), b(task, LOCUM_GEMM_B, index);
      const Matrix<T> c(task, LOCUM_GEMM_C, index);
      // locum answers this with smaller tasks.
      if (std::max({c.rows, c.columns, a.columns}) > INT_MAX) {
        throw Failure(LOCUM_OUT_OF_MEMORY, "a length is past CBLAS's integers");
      }
      if (task.operand_count() > LOCUM_GEMM_OLD_C) {
        const Matrix<T> old(task, LOCUM_GEMM_OLD_C, index);
        fill(c, [&](std::int64_t i, std::int64_t j) { return old.at(i, j); });
      }

      const BlasMatrix<T> x(a, params.conjugate_a, true), y(b, params.conjugate_b, true);
      const BlasMatrix<T> z(c, false, false);
      const auto call = [&](auto alpha, auto beta) {
        gemm(CblasRowMajor, x.transpose, y.transpose, static_cast<int>(c.rows),
             static_cast<int>(c.columns), static_cast<int>(a.columns), alpha, x.data, x.leading,
             y.data, y.leading, beta, z.data, z.leading);
      };
      if constexpr (std::is_class_v<T>) {
        const T alpha(params.alpha[0], params.alpha[1]), beta(params.beta[0], params.beta[1]);
        call(&alpha, &beta);
      } else {
        call(static_cast<T>(params.alpha[0]), static_cast<T>(params.beta[0]));
      }
      if (z.data != c.data) {
        fill(c, [&](std::int64_t i, std::int64_t j) { return z.data[i * z.leading + j]; });
      }
    }
  }

  template <class T, class Source>
  static void fill(const Matrix<T>& to, const Source& source) {
    for (std::int64_t i = 0; i < to.rows; ++i) {
      for (std::int64_t j = 0; j < to.columns; ++j) to.at(i, j) = source(i, j);
    }
  }

  void* library_;
};

}  // namespace

LOCUM_DEFINE_PLUGIN(Backend, "blas", 0)
