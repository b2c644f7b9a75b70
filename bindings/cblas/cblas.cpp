// The four GEMMs of CBLAS and of Fortran, with 32-bit integers. Callers bring their declarations.
#include <algorithm>
#include <cstdio>

#include "finish.hpp"
#include "platform/compiler.hpp"
#include "platform/float_mode.hpp"
#include "platform/host_symbols.hpp"

extern "C" {
// The program's own handlers, or its BLAS's. Defining one here would displace the latter.
LOCUM_OPTIONAL void cblas_xerbla(int position, const char* routine, const char* format, ...);
LOCUM_OPTIONAL void xerbla_(const char* routine, const int* position, std::size_t routine_length);
// While this is set, Netlib's handlers expect the positions of the transposed call.
LOCUM_OPTIONAL extern int RowMajorStrg;
}

namespace locum::cblas {
namespace {

enum Order { row_major = 101, column_major };
enum Operation { no_trans = 111, trans, conj_trans, conj_no_trans };  // The last is OpenBLAS's.

struct Call {
  const char* routine;
  bool from_fortran;
  int order, trans_a, trans_b, m, n, k;
  const void* alpha;
  const void* a;
  int lda;
  const void* b;
  int ldb;
  const void* beta;
  void* c;
  int ldc;

  /// Whether the rows of an operand are dense, once the operation is applied.
  bool by_rows(int operation) const {
    return (order == row_major) == (operation == no_trans || operation == conj_no_trans);
  }
};

struct Argument {
  int position;  ///< In CBLAS. Fortran has no layout, so there it is one less.
  const char* name;
  int value;
};

void complain_as_cblas(const char* routine, const Argument& argument) {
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

void complain_as_fortran(const char* routine, const Argument& argument) {
  const int position = argument.position - 1;
  const auto handler = LOCUM_ADDRESS_IF_DEFINED(xerbla_);
  if (handler == nullptr) {
    std::fprintf(stderr, "locum: error: parameter %d to %s, %s, has an illegal value\n", position,
                 routine, argument.name);
    return;
  }
  char padded[] = "?GEMM ";  // Some handlers read six letters, whatever the length.
  padded[0] = routine[0];
  handler(padded, &position, sizeof padded - 1);
}

/// R's handler leaves by longjmp and Octave's throws, so no caller has a destructor or is noexcept.
LOCUM_ALWAYS_INLINE bool check(const Call& call) {
  const auto require = [&](bool legal, int position, const char* name, int value) {
    if (legal) return true;
    (call.from_fortran ? complain_as_fortran : complain_as_cblas)(call.routine,
                                                                  {position, name, value});
    return false;
  };
  const auto known = [](int operation) {
    return operation >= no_trans && operation <= conj_no_trans;
  };
  const auto spans = [&](int leading, int operation, int rows, int columns) {
    return leading >= std::max(1, call.by_rows(operation) ? columns : rows);
  };
  return require(call.order == row_major || call.order == column_major, 1, "layout", call.order) &&
         require(known(call.trans_a), 2, "TransA", call.trans_a) &&
         require(known(call.trans_b), 3, "TransB", call.trans_b) &&
         require(call.m >= 0, 4, "M", call.m) && require(call.n >= 0, 5, "N", call.n) &&
         require(call.k >= 0, 6, "K", call.k) &&
         require(spans(call.lda, call.trans_a, call.m, call.k), 9, "lda", call.lda) &&
         require(spans(call.ldb, call.trans_b, call.k, call.n), 11, "ldb", call.ldb) &&
         require(spans(call.ldc, no_trans, call.m, call.n), 14, "ldc", call.ldc);
}

template <DType Type>
std::complex<double> factor_at(const void* address) {
  constexpr bool single = Type == DType::f32 || Type == DType::c64;
  const auto* parts = static_cast<const std::conditional_t<single, float, double>*>(address);
  return {parts[0], Type == DType::c64 || Type == DType::c128 ? parts[1] : 0};
}

/// A row-major product becomes its transpose, whose C is column-major.
template <DType Type>
LOCUM_ALWAYS_INLINE Product product_of(const Call& call) {
  const bool flip = call.order == row_major;
  const auto matrix = [](const void* data, int operation, int leading) {
    const bool by_rows = operation == trans || operation == conj_trans;
    return Matrix{data, by_rows ? leading : 1, by_rows ? 1 : leading,
                  operation == conj_trans || operation == conj_no_trans};
  };
  const std::complex<double> alpha = call.k == 0 ? 0 : factor_at<Type>(call.alpha);
  return {call.routine,
          call.from_fortran,
          Type,
          flip ? call.n : call.m,
          flip ? call.m : call.n,
          alpha == 0.0 ? 0 : call.k,
          alpha,
          factor_at<Type>(call.beta),
          flip ? matrix(call.b, call.trans_b, call.ldb) : matrix(call.a, call.trans_a, call.lda),
          flip ? matrix(call.a, call.trans_a, call.lda) : matrix(call.b, call.trans_b, call.ldb),
          matrix(call.c, no_trans, call.ldc)};
}

template <DType Type>
LOCUM_ALWAYS_INLINE void multiply(const Call& call) {
  if (!check(call) || call.m == 0 || call.n == 0) return;
  const os::DefaultFloatMode mode;
  const Product product = product_of<Type>(call);
  if (product.k > 0 || product.beta != 1.0) finish(product);
}

int operation_of(const char* letter) {
  const int lower = *letter | 0x20;
  if (lower == 'n') return no_trans;
  if (lower == 't') return trans;
  return lower == 'c' ? conj_trans : 0;
}

}  // namespace

extern "C" {

LOCUM_VISIBLE void cblas_sgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               float alpha, const float* a, int lda, const float* b, int ldb,
                               float beta, float* c, int ldc) {
  multiply<DType::f32>({"cblas_sgemm", false, order, trans_a, trans_b, m, n, k, &alpha, a, lda, b,
                        ldb, &beta, c, ldc});
}

LOCUM_VISIBLE void cblas_dgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               double alpha, const double* a, int lda, const double* b, int ldb,
                               double beta, double* c, int ldc) {
  multiply<DType::f64>({"cblas_dgemm", false, order, trans_a, trans_b, m, n, k, &alpha, a, lda, b,
                        ldb, &beta, c, ldc});
}

LOCUM_VISIBLE void cblas_cgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               const void* alpha, const void* a, int lda, const void* b, int ldb,
                               const void* beta, void* c, int ldc) {
  multiply<DType::c64>({"cblas_cgemm", false, order, trans_a, trans_b, m, n, k, alpha, a, lda, b,
                        ldb, beta, c, ldc});
}

LOCUM_VISIBLE void cblas_zgemm(int order, int trans_a, int trans_b, int m, int n, int k,
                               const void* alpha, const void* a, int lda, const void* b, int ldb,
                               const void* beta, void* c, int ldc) {
  multiply<DType::c128>({"cblas_zgemm", false, order, trans_a, trans_b, m, n, k, alpha, a, lda, b,
                         ldb, beta, c, ldc});
}

// Fortran also passes the two strings' lengths, last. C callers often do not, so none is declared.

LOCUM_VISIBLE void sgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n,
                          const int* k, const float* alpha, const float* a, const int* lda,
                          const float* b, const int* ldb, const float* beta, float* c,
                          const int* ldc) {
  multiply<DType::f32>({"SGEMM", true, column_major, operation_of(trans_a), operation_of(trans_b),
                        *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc});
}

LOCUM_VISIBLE void dgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n,
                          const int* k, const double* alpha, const double* a, const int* lda,
                          const double* b, const int* ldb, const double* beta, double* c,
                          const int* ldc) {
  multiply<DType::f64>({"DGEMM", true, column_major, operation_of(trans_a), operation_of(trans_b),
                        *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc});
}

LOCUM_VISIBLE void cgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n,
                          const int* k, const void* alpha, const void* a, const int* lda,
                          const void* b, const int* ldb, const void* beta, void* c,
                          const int* ldc) {
  multiply<DType::c64>({"CGEMM", true, column_major, operation_of(trans_a), operation_of(trans_b),
                        *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc});
}

LOCUM_VISIBLE void zgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n,
                          const int* k, const void* alpha, const void* a, const int* lda,
                          const void* b, const int* ldb, const void* beta, void* c,
                          const int* ldc) {
  multiply<DType::c128>({"ZGEMM", true, column_major, operation_of(trans_a), operation_of(trans_b),
                         *m, *n, *k, alpha, a, *lda, b, *ldb, beta, c, *ldc});
}
}

}  // namespace locum::cblas
