// The rounding would vanish under the host's -ffast-math.
#include "factor.cl"

kernel void scale(global float* x) { *x = ROUNDED(*x) * FACTOR; }
