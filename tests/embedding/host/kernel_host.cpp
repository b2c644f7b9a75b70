// A host with a kernel of its own. It prints the kernel's result on the device that it is given.
#include <cstdio>

#include "scale.cl.hpp"

int main(int count, char** words) {
  locum::Runtime runtime({.backend = count > 1 ? words[1] : "cpu", .strict = true});
  std::vector<float> x{3.25F};
  locum_kernels::scale(runtime, {.global = {1}}, x);
  std::printf("%g\n", x[0]);
}
