// Ranks each pixel in its row and column of a tile. It asks for groups that some devices refuse.
kernel __attribute__((reqd_work_group_size(8, 8, 1))) void tile_ranks(global const int* image,
                                                                      global int* ranks) {
  local int by_row[8][8];
  local int by_column[8][8];
  const size_t x = get_local_id(0), y = get_local_id(1);
  const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const int mine = image[at];
  by_row[y][x] = by_column[x][y] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  int rank = 0;
  for (int k = 0; k < 8; ++k) rank += (by_row[y][k] < mine) + (by_column[x][k] < mine);
  ranks[at] = rank;
}
