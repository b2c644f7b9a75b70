// Counts bytes, with atomics in global memory or first in local memory.
kernel void histogram(global const uchar* bytes, volatile global uint* counts) {
  atomic_inc(&counts[bytes[get_global_id(0)]]);
}

kernel void local_histogram(global const uchar* bytes, global uint* counts, int count) {
  local uint own[256];
  for (int i = get_local_id(0); i < 256; i += get_local_size(0)) own[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) atomic_inc(own + bytes[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < 256; i += get_local_size(0)) atomic_add(counts + i, own[i]);
}
