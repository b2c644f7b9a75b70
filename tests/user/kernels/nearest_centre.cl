// The step of k-means that finds the centre nearest each point.
#pragma OPENCL FP_CONTRACT OFF

kernel void nearest_centre(global const float2* points, constant float2* centres,
                           global int* nearest, int count) {
  const float2 point = points[get_global_id(0)];
  float least = INFINITY;
  int best = -1;
  for (int k = 0; k < count; ++k) {
    const float2 square = (point - centres[k]) * (point - centres[k]);
    if (square.x + square.y < least) {
      least = square.x + square.y;
      best = k;
    }
  }
  nearest[get_global_id(0)] = best;
}
