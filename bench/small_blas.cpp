// Small products through liblocum_cblas, as multiples of another BLAS's processor time.
//   locum_small_blas LIBLOCUM_CBLAS OTHER_BLAS [SIZE | MxNxK]...
// With LOCUM_BACKEND=cpu it times the runtime, which shows where the library's loops should end.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Gemm = void(const char*, const char*, const int*, const int*, const int*, const void*,
                  const void*, const int*, const void*, const int*, const void*, void*, const int*,
                  std::size_t, std::size_t);
using Pair = std::array<Gemm*, 2>;

struct Shape {
  int m, n, k;
};

Gemm* find_gemm(const char* library, char type) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void* gemm = handle == nullptr ? nullptr : dlsym(handle, (type + std::string("gemm_")).c_str());
  if (gemm == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Gemm*>(gemm);
}

double processor_seconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// The median ratio of the two's times. They take turns, so that noise strikes both alike.
template <class Real>
double ratio(const Pair& gemms, Shape shape, const char* trans) {
  const auto [m, n, k] = shape;
  const int lda = trans[0] == 'N' ? m : k;
  const int ldb = trans[1] == 'N' ? k : n;
  const Real alpha[] = {2, 0}, beta[] = {0, 0};
  std::vector<Real> a(std::size_t{2} * std::max(m, n) * k);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<Real>(i % 7 + 1);
  std::array<std::vector<Real>, 2> c;
  c.fill(std::vector<Real>(std::size_t{2} * m * n));
  const int repeats = 1 + static_cast<int>(1e6 / (100 + 1.0 * m * n * k));
  const auto time = [&](int which) {
    const double start = processor_seconds();
    for (int i = 0; i < repeats; ++i) {
      gemms[which](trans, trans + 1, &shape.m, &shape.n, &shape.k, alpha, a.data(), &lda, a.data(),
                   &ldb, beta, c[which].data(), &shape.m, 1, 1);
    }
    return processor_seconds() - start;
  };
  std::array<double, 11> ratios{};
  for (double& one : ratios) one = time(0) / time(1);
  if (c[0] != c[1]) throw std::runtime_error("the results differ");
  std::ranges::sort(ratios);
  return ratios[ratios.size() / 2];
}

void print_row(const std::string& size, const char* ours, const char* theirs) {
  Shape shape{};
  if (std::sscanf(size.c_str(), "%dx%dx%d", &shape.m, &shape.n, &shape.k) != 3)
    shape.n = shape.k = shape.m;
  if (std::min({shape.m, shape.n, shape.k}) < 1) throw std::runtime_error("bad size: " + size);
  std::printf("| %s |", size.c_str());
  for (const char type : {'s', 'd', 'c', 'z'}) {
    const Pair gemms{find_gemm(ours, type), find_gemm(theirs, type)};
    std::vector<double> ratios;
    for (const char* trans : {"NN", "NT", "NC", "TN", "TT", "TC", "CN", "CT", "CC"}) {
      ratios.push_back(type == 's' || type == 'c' ? ratio<float>(gemms, shape, trans)
                                                  : ratio<double>(gemms, shape, trans));
    }
    std::printf(" %.2f (%.2f) |", ratios[0], std::ranges::max(ratios));
  }
  std::printf("\n");
}

}  // namespace

int main(int count, char** words) try {
  if (count < 3) throw std::runtime_error("give liblocum_cblas.so, another BLAS, and any sizes");
  std::vector<std::string> sizes(words + 3, words + count);
  if (sizes.empty()) sizes = {"1", "2", "4", "8", "16", "32", "64"};
  std::printf("Without transposes (and with the worst ones)\n\n");
  std::printf("| n | f32 | f64 | c64 | c128 |\n|---|---|---|---|---|\n");
  for (const std::string& size : sizes) print_row(size, words[1], words[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
