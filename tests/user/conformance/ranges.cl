// Kernels whose answers the test knows, since drivers differ on them or cannot be asked.

// The name is a keyword of C++.
kernel void new (global long* out) {
  const size_t at = get_global_id(0) +
                    get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
  for (uint d = 0; d < 4; ++d) {
    const size_t id = get_group_id(d) * get_local_size(d) + get_local_id(d) + get_global_offset(d);
    out[at] += (id == get_global_id(d)) + 10 * get_num_groups(d) + 1000 * get_work_dim();
  }
}

kernel void last_id(global ulong* out) { *out = get_global_id(0); }

kernel void hazards(global int* x) {
  const int highest = x[0], zero = x[1], minus_one = x[2];
  x[0] = highest + 1 > highest;
  x[1] = highest / zero + highest % zero + ((int2)(highest) / zero).y;
  x[2] = ~highest / minus_one + ~highest % minus_one;
}

kernel void leaves_early(int count) {
  if (get_global_id(0) >= count) return;
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void calls_another(global ulong* out, ulong2 step) {
  last_id(out);
  *out += step.y;
}
