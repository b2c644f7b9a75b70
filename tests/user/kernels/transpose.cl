// Transposes a matrix through a local tile. Groups must be of 16 by 16.
kernel void transpose(global const float* in, global float* out, int width, int height) {
  local float tile[16][17];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
  tile[y][x] = in[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * height + top + x] = tile[x][y];
}
