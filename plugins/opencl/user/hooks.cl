// What a user's kernel needs round it: see locum/tasks/user.h. Every name here starts with
// "locum", because the user's own share the program.

// A GPU takes several instructions over a number of 64 bits, which a light kernel would feel.
#if LOCUM_WIDE
typedef ulong locum_Number;
#else
typedef uint locum_Number;
#endif

typedef struct {
  locum_Number id[3], size[3], groups[3], first_group[3];
} locum_Range;

#define LOCUM_THREE(name) ulong name##0, ulong name##1, ulong name##2
#define LOCUM_LIST(name) \
  { name##0, name##1, name##2 }
#define LOCUM_SUM(name) (name##0 + name##1 + name##2)

// Selecting, and not indexing, keeps the range in registers.
#define LOCUM_PICK(three, d, beyond) \
  (size_t)((d) == 0 ? (three)[0] : (d) == 1 ? (three)[1] : (d) == 2 ? (three)[2] : (beyond))

size_t locum_global_id(locum_Range range, uint d) {
  return LOCUM_MOST_ROUNDS > 1 ? LOCUM_PICK(range.id, d, 0) : get_global_id(d);
}
size_t locum_global_size(locum_Range range, uint d) { return LOCUM_PICK(range.size, d, 1); }
size_t locum_num_groups(locum_Range range, uint d) { return LOCUM_PICK(range.groups, d, 1); }
size_t locum_global_offset(locum_Range range, uint d) { return 0; }
size_t locum_group_id(locum_Range range, uint d) {
  return LOCUM_PICK(range.first_group, d, 0) + get_group_id(d);
}

#define LOCUM_OWN_INDEX                                                                        \
  ((locum_global_id(locum_range, 2) * locum_range.size[1] + locum_global_id(locum_range, 1)) * \
       locum_range.size[0] +                                                                   \
   locum_global_id(locum_range, 0))

#define LOCUM_PARAMETERS                                                        \
  LOCUM_THREE(locum_size), LOCUM_THREE(locum_groups), LOCUM_THREE(locum_first), \
      LOCUM_THREE(locum_last), ulong locum_rounds, global uint *locum_receipt, ulong locum_seal

#define LOCUM_IS_LAST(d) (locum_range.id[d] == (locum_Number)locum_last##d)

// The receipt is prelude.cl's, but only a launch's last work-item signs, and only if the by-value
// arguments arrived whole. An atomic from every group would slow a light kernel.
#define LOCUM_ENTER(sum)                                                                \
  locum_Range locum_range = {{get_global_id(0), get_global_id(1), get_global_id(2)},    \
                             LOCUM_LIST(locum_size),                                    \
                             LOCUM_LIST(locum_groups),                                  \
                             LOCUM_LIST(locum_first)};                                  \
  if (LOCUM_IS_LAST(0) && LOCUM_IS_LAST(1) && LOCUM_IS_LAST(2) &&                       \
      locum_seal == (sum) + LOCUM_SUM(locum_size) + LOCUM_SUM(locum_groups) +           \
                        LOCUM_SUM(locum_first) + LOCUM_SUM(locum_last) + locum_rounds + \
                        0x5EA1UL) {                                                     \
    atomic_inc(locum_receipt);                                                          \
  }

#define LOCUM_IS_INSIDE(d) (locum_range.id[d] < locum_range.size[d])

// A GPU spends longer on starting a light kernel's groups than on their work. So there, each group
// does the work of several that lie side by side. The loop has a fixed count, so that it unrolls.
#if LOCUM_MOST_ROUNDS > 1
#define LOCUM_FOR_EACH_ITEM                                                                   \
  const locum_Number locum_step = get_local_size(LOCUM_AXIS);                                 \
  locum_range.id[LOCUM_AXIS] +=                                                               \
      (locum_Number)get_group_id(LOCUM_AXIS) * locum_step * (locum_Number)(locum_rounds - 1); \
  const locum_Number locum_end =                                                              \
      min(locum_range.size[LOCUM_AXIS],                                                       \
          locum_range.id[LOCUM_AXIS] + locum_step * (locum_Number)locum_rounds);              \
  if (LOCUM_IS_INSIDE(1 - LOCUM_AXIS))                                                        \
    for (uint locum_round = 0; locum_round < LOCUM_MOST_ROUNDS;                               \
         ++locum_round, locum_range.id[LOCUM_AXIS] += locum_step)                             \
      if (locum_range.id[LOCUM_AXIS] < locum_end)
#else
#define LOCUM_FOR_EACH_ITEM if (LOCUM_IS_INSIDE(0) & LOCUM_IS_INSIDE(1))
#endif

// A driver that has begun to cut a work-item's loops short will cut this one too.
#if LOCUM_LOOPS_ARE_LIMITED
void locum_check_loops(global uint* receipt) {
  const uint laps = receipt[2];
  uint value = 1;
  for (uint lap = 0; lap < laps; ++lap) value = value * value + 1;
  if (value != 26) atomic_inc(receipt + 1);
}
#define LOCUM_LEAVE locum_check_loops(locum_receipt)
#else
#define LOCUM_LEAVE
#endif
