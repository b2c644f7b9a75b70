// Running sums within each group, with the barriers in a function.
static int running_sum(int value, local int* sums) {
  const int me = get_local_id(0);
  sums[me] = value;
  for (int step = 1; step < get_local_size(0); step <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me >= step) value += sums[me - step];
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[me] = value;
  }
  return value;
}

kernel void scan(global const int* x, global int* out, local int* sums) {
  out[get_global_id(0)] = running_sum(x[get_global_id(0)], sums);
}
