// Counts the steps to escape. Fusing a product would change the count near the edge.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global int* steps, float spacing, int most) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float2 c = (float2)(x * spacing - 2.0f, y * spacing - 1.25f);
  float2 z = 0;
  int step = 0;
  while (step < most && z.x * z.x + z.y * z.y <= 4.0f) {
    z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
    ++step;
  }
  steps[y * get_global_size(0) + x] = step;
}
