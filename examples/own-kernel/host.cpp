#include <cstdio>

#include "stencil.cl.hpp"

int main() {
  const int side = 1000;
  std::vector<float> start(1L * side * side);
  start[500500] = 125;
  locum::Runtime runtime;
  locum::Resident plate = runtime.upload(start);
  const locum::Output next(plate.shape(), plate.dtype());
  for (int step = 0; step < 3; ++step)
    plate = locum_kernels::stencil(runtime, {{side, side}}, plate, next, side, side).outputs[0];
  std::printf("%.3f, on %s\n", plate.values<float>()[500500], plate.report().device.c_str());
}
