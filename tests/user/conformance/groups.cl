// Barriers wherever they may stand, local memory, atomics and copies. Groups are of 8.
#include "record.cl"
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

int from_neighbor(int value, local int* cells) {
  cells[get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = cells[(get_local_id(0) + 1) % get_local_size(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

void pass_twice(int* value, local int* cells) {
  *value = from_neighbor(from_neighbor(*value, cells) ^ 1, cells);
}

kernel void barriers(global const long* in, global long* out) {
  local int cells[8];
  START;
  int mine = a & 0xFFFF, kept[2] = {b, c};
  int* pointer = kept + 1;
  int2 pair = (int2)(b, c);
  SAME(mine - from_neighbor(mine, cells) * 3 + from_neighbor(mine + 1, cells));
  SAME(mine + (pass_twice(&mine, cells), mine));
  SAME(get_group_id(0) % 2 ? from_neighbor(mine, cells) : -1);
  {
    int mine = 5;
    pair.x ^= mine++;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    SAME(mine);
  }
  SAME(*pointer);
  SAME(pair.x);
  SAME(mine);
}

kernel void barriers_in_loops(global const long* in, global long* out) {
  local int cells[8];
  START;
  int mine = a & 0xFFFF, turns = 0;
  for (int k = 0; k < 3; k++, mine += from_neighbor(mine, cells)) SAME(mine);
  while (from_neighbor(turns, cells) < 2) ++turns;
  SAME(turns);
  do {
    if (++turns == 3) continue;
    SAME(turns);
  } while (turns < 5 && from_neighbor(1, cells));
  SAME(turns);
}

kernel void atomics(global const long* in, global long* out) {
  local int shared[8];
  local long wide;
  local long copied[8];
  START;
  shared[get_local_id(0)] = 0;
  wide = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(shared, (int)a);
  atomic_sub(shared + 1, (int)a);
  atomic_inc(shared + 2);
  atomic_dec(shared + 3);
  atomic_min(shared + 4, (int)a);
  atomic_max((local uint*)shared + 5, (uint)a);
  atomic_or(shared + 6, (int)a);
  atomic_xor(shared + 7, (int)a);
  atom_max(&wide, b);
  barrier(CLK_LOCAL_MEM_FENCE);
  SAME(shared[get_local_id(0)]);
  SAME(wide);
  SAME(a);
  volatile global long* own = next - 1;
  SAME(atom_add(own, b));
  SAME(atom_cmpxchg(own, a + b, c));
  SAME(atom_cmpxchg(own, ~c, 0L));
  SAME(atom_min(own, a));
  SAME(atom_xchg(own, b));
  SAME(atomic_and((volatile global int*)own, (int)c));
  BITS(atomic_xchg((volatile global float*)own, 2.0f));
  event_t event = async_work_group_strided_copy(copied, in + 24 * get_group_id(0), 8, 3, 0);
  wait_group_events(1, &event);
  SAME(copied[7 - get_local_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_copy(copied, in + 1, 8, 0);
  wait_group_events(1, &event);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  SAME(copied[get_local_id(0)]);
}
