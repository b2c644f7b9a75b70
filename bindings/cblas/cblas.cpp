// CBLAS's four GEMM functions, with 32-bit integers. Callers use their own <cblas.h>.
#include <cstdio>

#include "finish.hpp"
#include "platform/host_symbols.hpp"

extern "C" {
// The program's own handler, or its BLAS's. Defining one here would displace the latter.
LOCUM_OPTIONAL void cblas_xerbla(int position, const char* routine, const char* format, ...);
// While this is set, Netlib's handlers expect the positions of the transposed call.
LOCUM_OPTIONAL extern int RowMajorStrg;
}

namespace locum::cblas {
namespace {

enum Order { row_major = 101, column_major };
enum Operation { no_trans = 111, trans, conj_trans, conj_no_trans };  // The last is OpenBLAS's.

struct Call {
  const char* routine;
  DType type;
  int order, trans_a, trans_b, m, n, k;
  std::complex<double> alpha;
  const void* a;
  int lda;
  const void* b;
  int ldb;
  std::complex<double> beta;
  void* c;
  int ldc;

  /// Whether the rows of an operand are dense, once the operation is applied.
  bool by_rows(int operation) const {
    return (order == row_major) == (operation == no_trans || operation == conj_no_trans);
  }
};

struct Argument {
  int position;
  const char* name;
  int value;
  bool legal;
};

void complain(const char* routine, const Argument& argument) {
  int position = argument.position;
  const auto handler = LOCUM_ADDRESS_IF_DEFINED(cblas_xerbla);
  if (handler == nullptr) {
    std::fprintf(stderr, "locum: error: parameter %d to %s, %s, has the illegal value %d\n",
                 position, routine, argument.name, argument.value);
    return;
  }
  if (const int* by_rows = LOCUM_ADDRESS_IF_DEFINED(RowMajorStrg); by_rows && *by_rows != 0) {
    if (position == 4 || position == 5) position = 4 + 5 - position;
    if (position == 9 || position == 11) position = 9 + 11 - position;
  }
  handler(position, routine, "Illegal %s, %d\n", argument.name, argument.value);
}

bool check(const Call& call) {
  const auto known = [](int operation) {
    return operation >= no_trans && operation <= conj_no_trans;
  };
  const auto spans = [&](int leading, int operation, int rows, int columns) {
    return leading >= std::max(1, call.by_rows(operation) ? columns : rows);
  };
  for (const Argument& argument : std::initializer_list<Argument>{
           {1, "layout", call.order, call.order == row_major || call.order == column_major},
           {2, "TransA", call.trans_a, known(call.trans_a)},
           {3, "TransB", call.trans_b, known(call.trans_b)},
           {4, "M", call.m, call.m >= 0},
           {5, "N", call.n, call.n >= 0},
           {6, "K", call.k, call.k >= 0},
           {9, "lda", call.lda, spans(call.lda, call.trans_a, call.m, call.k)},
           {11, "ldb", call.ldb, spans(call.ldb, call.trans_b, call.k, call.n)},
           {14, "ldc", call.ldc, spans(call.ldc, no_trans, call.m, call.n)}}) {
    if (argument.legal) continue;
    complain(call.routine, argument);
    return false;
  }
  return true;
}

void multiply(const Call& call) noexcept {
  if (!check(call)) return;
  const bool no_terms = call.alpha == 0.0 || call.k == 0;
  if (call.m == 0 || call.n == 0 || (no_terms && call.beta == 1.0)) return;
  const auto matrix = [&](const void* data, int operation, int leading) {
    const bool by_rows = call.by_rows(operation);
    return Matrix{data, by_rows ? leading : 1, by_rows ? 1 : leading,
                  operation == conj_trans || operation == conj_no_trans};
  };
  finish({call.routine, call.type, call.m, call.n, no_terms ? 0 : call.k, no_terms ? 0 : call.alpha,
          call.beta, matrix(call.a, call.trans_a, call.lda), matrix(call.b, call.trans_b, call.ldb),
          matrix(call.c, no_trans, call.ldc)});
}

template <class Real>
std::complex<double> complex_at(const void* parts) {
  return {static_cast<const Real*>(parts)[0], static_cast<const Real*>(parts)[1]};
}

}  // namespace

extern "C" {

LOCUM_VISIBLE void cblas_sgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               float alpha, const float* a, int lda, const float* b, int ldb,
                               float beta, float* c, int ldc) {
  multiply({"cblas_sgemm", DType::f32, order, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb,
            beta, c, ldc});
}

LOCUM_VISIBLE void cblas_dgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               double alpha, const double* a, int lda, const double* b, int ldb,
                               double beta, double* c, int ldc) {
  multiply({"cblas_dgemm", DType::f64, order, trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb,
            beta, c, ldc});
}

LOCUM_VISIBLE void cblas_cgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               const void* alpha, const void* a, int lda, const void* b, int ldb,
                               const void* beta, void* c, int ldc) {
  multiply({"cblas_cgemm", DType::c64, order, trans_a, trans_b, m, n, k, complex_at<float>(alpha),
            a, lda, b, ldb, complex_at<float>(beta), c, ldc});
}

LOCUM_VISIBLE void cblas_zgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               const void* alpha, const void* a, int lda, const void* b, int ldb,
                               const void* beta, void* c, int ldc) {
  multiply({"cblas_zgemm", DType::c128, order, trans_a, trans_b, m, n, k, complex_at<double>(alpha),
            a, lda, b, ldb, complex_at<double>(beta), c, ldc});
}
}

}  // namespace locum::cblas
