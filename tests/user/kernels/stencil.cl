// One step of Jacobi's method. The border keeps its values.
kernel void stencil(global const float* in, global float* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  int at = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    out[at] = in[at];
    return;
  }
  out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
}
