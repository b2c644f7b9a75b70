#include "finish.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <limits>

#include "locum/error.hpp"
#include "locum/gemm.hpp"
#include "platform/environment.hpp"

namespace locum::cblas {
namespace {

/// For what the runtime cannot log itself.
void log_error(const char* cause, const char* remedy) {
  const char* level = os::variable("LOCUM_LOG");
  const auto lower = [](char letter) { return static_cast<char>(letter | 0x20); };
  using Text = std::string_view;
  if (level != nullptr && std::ranges::equal(Text(level), Text("off"), {}, lower)) return;
  std::fprintf(stderr, "locum: error: %s; %s\n", cause, remedy);
}

Runtime make_runtime() {
  try {
    return Runtime({.strict = false});
  } catch (const Error& error) {
    log_error(error.what(), "CBLAS ignores the LOCUM_ variables");
    return Runtime({.use_environment = false});
  }
}

bool has_cpu_plugin() try {
  Runtime probe(
      {.backend = "cpu", .strict = true, .log_level = LogLevel::off, .use_environment = false});
  float one = 1;
  float result = 0;
  gemm_into(probe, ArrayView(&one, {1, 1}), ArrayView(&one, {1, 1}), MutableView(&result, {1, 1}));
  return true;
} catch (const Error&) {
  return false;
}

struct Shared {
  Runtime runtime = make_runtime();
  bool has_last_resort = has_cpu_plugin();
};

/// Never destroyed, because a program may multiply in its own static destructors.
Shared& shared() {
  static Shared& instance = *new Shared;
  return instance;
}

/// GEMM conjugates only what it transposes, so such an operand is given the other way round.
ArrayView view_of(const Matrix& it, DType type, std::int64_t rows, std::int64_t columns) {
  return {it.data, it.conjugate ? Layout(type, {columns, rows}, {it.column_step, it.row_step})
                                : Layout(type, {rows, columns}, {it.row_step, it.column_step})};
}

void on_a_device(const Product& product) {
  const auto& [routine, type, m, n, k, alpha, beta, a, b, c] = product;
  const auto transpose = [](const Matrix& it) {
    return it.conjugate ? Transpose::conjugate_transpose : Transpose::none;
  };
  const GemmOptions options{transpose(a), transpose(b), alpha, beta};
  const ArrayView left = view_of(a, type, m, k);
  const ArrayView right = view_of(b, type, k, n);
  const MutableView result(const_cast<void*>(c.data), view_of(c, type, m, n));
  if (shared().has_last_resort || beta == 0.0) {
    gemm_into(shared().runtime, left, right, result, options);
  } else {
    // Nothing could take over a half-finished C, so it stays as it is until the end.
    copy(gemm(shared().runtime, left, right, ArrayView(result), options).view(), result);
  }
}

template <class T>
void with_plain_loops(const Product& product, bool lost) {
  const auto factor = [](std::complex<double> value) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real());
    } else {
      return T(value);
    }
  };
  const auto address = [](const Matrix& it, std::int64_t i, std::int64_t j) {
    return static_cast<const T*>(it.data) + i * it.row_step + j * it.column_step;
  };
  const auto value = [&](const Matrix& it, std::int64_t i, std::int64_t j) {
    const std::complex<double> element = *address(it, i, j);
    return factor(it.conjugate ? std::conj(element) : element);
  };
  const T beta = factor(lost ? std::numeric_limits<double>::quiet_NaN() : product.beta);
  for (std::int64_t i = 0; i < product.m; ++i) {
    for (std::int64_t j = 0; j < product.n; ++j) {
      T sum{};
      for (std::int64_t p = 0; p < product.k; ++p)
        sum += value(product.a, i, p) * value(product.b, p, j);
      T& element = *const_cast<T*>(address(product.c, i, j));
      element = factor(product.alpha) * sum + (beta == T{} ? T{} : beta * element);
    }
  }
}

/// `lost` says that part of the old C is gone. Every element is then NaN, and none silently wrong.
void without_a_device(const Product& product, const char* cause, bool lost) {
  static std::atomic_flag logged;
  if (lost) log_error(cause, "C is set to NaN");
  if (!lost && !logged.test_and_set()) log_error(cause, "CBLAS multiplies with plain loops");
  if (product.type == DType::f32) with_plain_loops<float>(product, lost);
  if (product.type == DType::f64) with_plain_loops<double>(product, lost);
  if (product.type == DType::c64) with_plain_loops<std::complex<float>>(product, lost);
  if (product.type == DType::c128) with_plain_loops<std::complex<double>>(product, lost);
}

}  // namespace

void finish(const Product& product) noexcept {
  if (product.c.data == nullptr ||
      (product.k > 0 && (product.a.data == nullptr || product.b.data == nullptr))) {
    return log_error(product.routine, "a matrix is a null pointer, so nothing is done");
  }
  try {
    on_a_device(product);
  } catch (const Error& error) {
    without_a_device(product, error.what(), error.output_committed() && product.beta != 0.0);
  } catch (const std::exception& error) {
    without_a_device(product, error.what(), false);
  }
}

}  // namespace locum::cblas
