// What C++ would read otherwise, or not at all.
#include "record.cl"

typedef unsigned int uint;

kernel void scalars(global const long* in, global long* out) {
  START;
  const int i = a, j = b;
  const uint u = c;
  const char small = a;
  const ushort half_word = b;
  SAME(i << j);
  SAME(i >> j);
  SAME(u >> j);
  SAME(a << j);
  SAME(small << j);
  SAME(1 << b);
  SAME(small < 0);
  SAME('\377');
  SAME(sizeof('a'));
  SAME(sizeof(i < j));
  SAME(sizeof(1L));
  SAME(sizeof(long));
  SAME(a * 6364136223846793005ULL >> 33);
  SAME(sizeof(0xFFFFFFFF));
  SAME(4294967295 + 1);
  SAME(0xFFFFFFFF + 1);
  SAME(i < u);
  SAME(a < u);
  SAME(-u);
  SAME(~half_word);
  SAME(!a);
  SAME(a ? i : u);
  SAME(abs(i) > -1);
  SAME(abs(small));
  SAME((uint)(i * j));
  SAME((uint)(half_word * half_word));
  if (j != 0 && j != -1) {
    SAME(i / j);
    SAME(i % j);
    SAME(u / j);
    SAME(a % j);
  }
  uchar wraps = a;
  wraps += 200;
  wraps <<= j;
  wraps++;
  SAME(wraps);
  bool truth = b;
  truth += 2;
  SAME(truth);
  SAME((bool)0.5f);
  SAME((int)-2.7f);
  BITS(0.1f + i);
  BITS(0.1 * (float)i);
  int new = 1, class = 2, this = 3, template = 4, and = 5, errno = 6, item = 7, frame = 8, i32 = 9;
  SAME(new + class* this - template + and*errno + item* frame + i32);
  enum colour { red, green = 5, blue } colour = 1 + green;
  SAME(++colour);
  SAME(blue);
  SAME(N_FROM_CMAKE);
}

kernel void vectors(global const long* in, global long* out) {
  START;
  int4 v = (int4)(a, b, c, 7), w = (int4)((int2)(c), v.yx);
  const float4 f = convert_float4(v % 1000);
  const char4 bytes = convert_char4(v);
  SAME4(w);
  SAME4(v < w);
  SAME4(!v);
  SAME4(v && w);
  SAME4(v || 0);
  SAME4(f >= 0);
  SAME4(-v);
  SAME4(~v);
  SAME4(v ? w : 3);
  SAME4(v > 0 ? f : -f);
  SAME4(a ? v : w);
  SAME4(v << w);
  SAME4(v >> (int)b);
  SAME4(bytes << bytes.wzyx);
  SAME4(bytes * bytes);
  SAME4(bytes == (char)0);
  SAME4(2 * f - 1);
  SAME4((int4)(true));
  SAME4((int4)5);
  SAME4(((int4){1, 2, 3, 4}));
  SAME((int4)(1, 2, 3, 4).z);
  int4 splat = (1, 2, 3, 4);
  SAME4(splat++);
  SAME4(--splat);
  SAME(sizeof(convert_double2(v.lo) > 0));
  v.xy = v.yx;
  v.hi += w.even;
  v.s30.y = 9;
  w.odd = 1;
  w.wzyx.lo *= 3;
  SAME4(v);
  SAME4(w);
  SAME4(v.xxzz);
  SAME(v[b & 3]);
  const int16 wide = (int16)(v, w, (int8)(1, v.xyz, w));
  SAME4(wide.sFa09);
  SAME4(wide.hi.odd);
  SAME4(wide.even.lo);
  float3 three[2] = {f.xyz, (float3)(1, f.zw)};
  SAME(sizeof three);
  SAME(vec_step(float3));
  BITS(((float*)three)[5]);
  BITS(three[1].hi.x);
  int k = 0;
  three[k++].zx += (float2)(1, 2);
  SAME(k);
  BITS(three[0].x);
  SAME4(as_uchar4(v.x));
  SAME(as_long(v.lo));
  SAME(any(v));
  SAME(all(v.xyz));
  SAME4(select(v, w, as_uint4(v)));
  SAME(select(1, 2, v.x));
  SAME4(bitselect(v, w, splat));
  SAME4(shuffle(wide, as_uint4(v)));
  SAME4(shuffle2(v.lo, w.hi, as_uint4(v)));
}

typedef struct node {
  char tag;
  float3 place;
  short pair[2];
  union {
    int whole;
    uchar parts[4];
  };
  struct {
    long deep;
  } inner;
} Node;

typedef struct __attribute__((packed)) {
  char tag;
  int4 body;
} Packed;

constant Node nodes[] = {
    {1, (float3)(2), 3, 4, 5, 6}, [2] = {.inner.deep = 7, .parts = {8, 9}, .tag = 'x'}};
constant float2 halves[3] = {1, 2};
constant char word[] =
    "ab"
    "c";
constant int* constant last = &nodes[0].whole;
constant int limit = 3 * 4;

int draw(uint* state) { return (*state = *state * 1664525 + 1013904223) >> 8; }
int less(int x, int y) { return x - y; }
Node retagged(Node node, char tag) {
  node.tag = tag;
  return node;
}
int total(const int values[], int count);
__attribute__((overloadable)) int kind(float x) { return 1; }
__attribute__((overloadable)) int kind(int x) { return 2; }
__attribute__((overloadable)) int kind(int2 x) { return 3; }

kernel void structures(global const long* in, global long* out) {
  START;
  Node node = {.pair[1] = a, b, .place = (float3)(1, 2, 3)}, empty = {0};
  SAME(sizeof(Node));
  SAME((char*)&node.inner - (char*)&node);
  SAME(sizeof nodes);
  SAME(node.whole);
  SAME(node.parts[1]);
  SAME(node.pair[0]);
  SAME(empty.inner.deep);
  SAME(retagged(node, c).tag);
  SAME(nodes[0].pair[1]);
  SAME(nodes[0].inner.deep);
  SAME(nodes[2].whole);
  SAME(nodes[id % 3].tag);
  SAME(halves[1].y);
  SAME(word[id % 4]);
  SAME("xyz"[id % 3]);
  SAME(*last);
  SAME(limit);
  node = (Node){.tag = node.pair[1], .pair = {node.tag}};
  SAME(node.tag);
  SAME(((int[]){a, 2, 3})[id % 3]);
  Packed packed[2] = {{1, (int4)(2)}, {3, (int4)(a, b, c, 4)}};
  SAME(sizeof packed);
  SAME4(packed[1].body);
  SAME(((char*)packed)[17]);
  int grid[2][3] = {1, 2, 3, {4}}, (*row)[3] = grid + 1;
  SAME(total(*row, 3));
  void* anything = row;
  int* cell = anything;
  SAME(*cell);
  SAME(cell - grid[0]);
  SAME(cell != NULL);
  SAME(1 [grid[0]]);
  float punned = 1;
  *(int*)&punned += a & 0xFFFF;
  BITS(punned);
  uint state = a;
  SAME(less(draw(&state), draw(&state)));
  SAME(draw(&state) - draw(&state));
  SAME4((int4)(draw(&state), draw(&state), state, draw(&state)));
  grid[0][draw(&state) & 1] += draw(&state);
  SAME(grid[0][0]);
  SAME(kind(1.0f) + 4 * kind((char)a) + 16 * kind((int2)(0)));
  switch (a & 3) {
    case 0:;
      int skipped = 5;
      SAME(skipped);
    case 1:
      goto end;
    default:
      SAME(2);
  }
  int late = 3;
  SAME(late);
end:
  SAME(limit);
}

int total(const int values[], int count) {
  int sum = 0;
  while (count--) sum += *values++;
  return sum;
}
