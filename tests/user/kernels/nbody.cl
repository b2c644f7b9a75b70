// The acceleration of each body. A body's fourth lane is its mass.
kernel void nbody(global const float4* bodies, global float4* accelerations, int count) {
  const float3 here = bodies[get_global_id(0)].xyz;
  float3 sum = (float3)(0.0f);
  for (int j = 0; j < count; ++j) {
    const float3 way = bodies[j].xyz - here;
    const float inverse = rsqrt(dot(way, way) + 0.01f);
    sum += way * (bodies[j].w * inverse * inverse * inverse);
  }
  accelerations[get_global_id(0)] = (float4)(sum, 0.0f);
}
