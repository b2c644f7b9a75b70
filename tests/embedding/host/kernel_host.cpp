// A host with a kernel of its own. It prints the kernel's result.
#include <cstdio>

#include "scale.cl.hpp"

int main() {
  locum::Runtime runtime({.backend = "cpu"});
  std::vector<float> x{3.25F};
  locum_kernels::scale(runtime, {.global = {1}}, x);
  std::printf("%g\n", x[0]);
}
