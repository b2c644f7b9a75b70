#include "finish.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <limits>
#include <memory>

#include "locum/error.hpp"
#include "locum/gemm.hpp"
#include "loops.hpp"
#include "platform/environment.hpp"
#include "platform/files.hpp"
#include "platform/library.hpp"
#include "platform/process.hpp"

namespace locum::cblas {
namespace {

[[maybe_unused]] const std::filesystem::path& resolved_at_load = os::module_folder();

/// Whether a variable is blank or one of `words`, as the runtime reads it.
bool is_blank_or(const char* name, std::initializer_list<std::string_view> words) {
  const char* value = os::variable(name);
  std::string_view text = value == nullptr ? "" : value;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  const auto lower = [](char letter) { return static_cast<char>(letter | 0x20); };
  return text.empty() || std::ranges::any_of(words, [&](std::string_view word) {
           return std::ranges::equal(text, word, {}, lower);
         });
}

bool is_blank(const char* name) { return is_blank_or(name, {}); }

/// For what the runtime cannot log itself.
void log_error(const char* cause, const char* remedy) {
  if (!is_blank("LOCUM_LOG") && is_blank_or("LOCUM_LOG", {"off"})) return;
  std::fprintf(stderr, "locum: error: %s; %s\n", cause, remedy);
}

/// Which products go to the runtime.
enum class Policy { unread, none, large, all };

Policy read_policy() {
  // A worker's runtime would start a worker for the same driver, and that one another.
  if (!is_blank("LOCUM_IN_WORKER")) return Policy::none;
  const bool indifferent =
      is_blank_or("LOCUM_BACKEND", {"auto"}) &&
      is_blank_or("LOCUM_STRICT", {"0", "off", "false", "no"}) &&
      is_blank_or("LOCUM_LOG", {"warn", "warning", "err", "error", "critical", "off"});
  return indifferent ? Policy::large : Policy::all;
}

// Nothing here is guarded by a lock, not even a static's: a forked child could inherit it held.
Policy policy() {
  static std::atomic<Policy> known = Policy::unread;
  if (known == Policy::unread) known = read_policy();
  return known;
}

/// Never destroyed, because a program may multiply in its own static destructors.
template <class T>
T& lasting() {
  static std::atomic<T*> instance = nullptr;
  T* first = instance;
  if (first != nullptr) return *first;
  auto made = std::make_unique<T>();
  return instance.compare_exchange_strong(first, made.get()) ? *made.release() : *first;
}

Runtime make_runtime(RuntimeOptions options) {
  try {
    return Runtime(options);
  } catch (const Error& error) {
    static std::atomic_flag logged;
    if (!logged.test_and_set()) log_error(error.what(), "CBLAS ignores the LOCUM_ variables");
    options.use_environment = false;
    return Runtime(options);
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

/// Whether a plugin or driver that is not locum's may run in this process.
bool may_host_foreign_code() {
  if (!is_blank("LOCUM_PLUGIN_PATH")) return true;
  if (!is_blank_or("LOCUM_ISOLATION", {"1", "on", "true", "yes"})) return true;
  const auto is_foreign = [](const std::string& name) {
    return name.starts_with("locum-plugin-") && !name.starts_with("locum-plugin-cpu.") &&
           !name.starts_with("locum-plugin-opencl.");
  };
  return !os::list_files(os::module_folder(), is_foreign).empty();
}

struct Surroundings {
  bool has_last_resort = has_cpu_plugin();
  bool has_foreign_code = may_host_foreign_code();
};

struct AsConfigured {
  Runtime runtime = make_runtime({.strict = false});
};

struct OnlyCpu {
  Runtime runtime = make_runtime({.backend = "cpu", .strict = true});
};

thread_local bool in_the_runtime = false;
std::atomic<int> calls_in_the_runtime = 0;
[[maybe_unused]] const bool forgets_the_parents_calls =
    (os::on_fork_in_child([] { calls_in_the_runtime = in_the_runtime ? 1 : 0; }), true);

/// Marks a call of the runtime, from which a plugin's own call of BLAS may come back here.
class Visit {
 public:
  Visit() : alone_(calls_in_the_runtime++ == 0) { in_the_runtime = true; }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    in_the_runtime = false;
    --calls_in_the_runtime;
  }

  /// A plugin's thread cannot be told from the program's, and would wait for its own plugin. A
  /// plugin can avoid this library's CBLAS names, but not the Fortran ones that its BLAS calls.
  Runtime& runtime_for(const Product& product) const {
    const bool suspect =
        product.from_fortran && !alone_ && lasting<Surroundings>().has_foreign_code;
    return suspect ? lasting<OnlyCpu>().runtime : lasting<AsConfigured>().runtime;
  }

 private:
  bool alone_;
};

/// GEMM conjugates only what it transposes, so such an operand is given the other way round.
ArrayView view_of(const Matrix& it, DType type, std::int64_t rows, std::int64_t columns) {
  return {it.data, it.conjugate ? Layout(type, {columns, rows}, {it.column_step, it.row_step})
                                : Layout(type, {rows, columns}, {it.row_step, it.column_step})};
}

void on_a_device(const Product& product) {
  const auto& [routine, from_fortran, type, m, n, k, alpha, beta, a, b, c] = product;
  const auto transpose = [](const Matrix& it) {
    return it.conjugate ? Transpose::conjugate_transpose : Transpose::none;
  };
  const GemmOptions options{transpose(a), transpose(b), alpha, beta};
  const ArrayView left = view_of(a, type, m, k);
  const ArrayView right = view_of(b, type, k, n);
  const MutableView result(const_cast<void*>(c.data), view_of(c, type, m, n));
  const Visit visit;
  Runtime& runtime = visit.runtime_for(product);
  if (lasting<Surroundings>().has_last_resort || beta == 0.0) {
    gemm_into(runtime, left, right, result, options);
  } else {
    // Nothing could take over a half-finished C, so it stays as it is until the end.
    copy(gemm(runtime, left, right, ArrayView(result), options).view(), result);
  }
}

/// `lost` says that part of the old C is gone. Every element is then NaN, and none silently wrong.
void without_a_device(Product product, const char* cause, bool lost) {
  static std::atomic_flag logged;
  if (lost) log_error(cause, "C is set to NaN");
  if (!lost && !logged.test_and_set()) log_error(cause, "CBLAS multiplies with plain loops");
  if (lost) product.beta = std::numeric_limits<double>::quiet_NaN();
  multiply_with_loops(product);
}

}  // namespace

void finish(const Product& product) noexcept {
  if (product.c.data == nullptr ||
      (product.k > 0 && (product.a.data == nullptr || product.b.data == nullptr))) {
    return log_error(product.routine, "a matrix is a null pointer, so nothing is done");
  }
  const Policy wanted = policy();
  if (wanted != Policy::all && multiply_if_small(product)) return;
  if (wanted == Policy::none || in_the_runtime) return multiply_with_loops(product);
  try {
    on_a_device(product);
  } catch (const Error& error) {
    without_a_device(product, error.what(), error.output_committed() && product.beta != 0.0);
  } catch (const std::exception& error) {
    without_a_device(product, error.what(), false);
  }
}

}  // namespace locum::cblas
