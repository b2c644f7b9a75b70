// A binomial blur of 5 by 5 on pixels of four bytes, whose sums are exact.
constant float weights[] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};

kernel void blur(global const uchar4* image, global uchar4* blurred, int width, int height) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0.0f;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      const int2 from = clamp(at + (int2)(dx, dy), (int2)(0), (int2)(width, height) - 1);
      sum += weights[dy + 2] * weights[dx + 2] * convert_float4(image[from.y * width + from.x]);
    }
  }
  blurred[at.y * width + at.x] = convert_uchar4_sat_rte(sum);
}
