// Each work-item walks at random for 32 steps, and reports where it ends.
typedef struct {
  uint state;
} Generator;

uint next(Generator* generator) {
  uint x = generator->state;
  x ^= x << 13;
  x ^= x >> 17;
  return generator->state = x ^ x << 5;
}

kernel void random_walk(global const uint* seeds, global int* ends) {
  Generator generator = {seeds[get_global_id(0)]};
  int place = 0;
  for (int step = 0; step < 32; ++step) place += next(&generator) & 256 ? 1 : -1;
  ends[get_global_id(0)] = place;
}
