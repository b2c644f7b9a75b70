// One step of heat spreading over a plate whose edges are insulated.
kernel void stencil(global const float* in, global float* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
  out[at] = 0.2f * (in[at] + in[at - (x > 0)] + in[at + (x < width - 1)] +
                    in[y > 0 ? at - width : at] + in[y < height - 1 ? at + width : at]);
}
