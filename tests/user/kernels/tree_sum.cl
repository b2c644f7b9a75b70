// Each group adds its elements in local memory. It is right for groups of any size.
kernel void tree_sum(global const float* x, global float* sums, local float* partial, int count) {
  const int i = get_global_id(0);
  const int me = get_local_id(0);
  partial[me] = i < count ? x[i] : 0;
  for (int left = get_local_size(0); left > 1;) {
    const int kept = (left + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me + kept < left) partial[me] += partial[me + kept];
    left = kept;
  }
  if (me == 0) sums[get_group_id(0)] = partial[0];
}
