// What a user's kernel needs round it: see locum/tasks/user.h. Every name here starts with
// "locum", because the user's own share the program.
typedef struct {
  ulong size[3], groups[3], first_group[3];
} locum_Range;

#define LOCUM_THREE(name) ulong name##0, ulong name##1, ulong name##2
#define LOCUM_LIST(name) \
  { name##0, name##1, name##2 }
#define LOCUM_SUM(name) (name##0 + name##1 + name##2)

// Selecting, and not indexing, keeps the range in registers.
#define LOCUM_PICK(three, d, beyond) \
  (size_t)((d) == 0 ? (three)[0] : (d) == 1 ? (three)[1] : (d) == 2 ? (three)[2] : (beyond))

size_t locum_global_size(locum_Range range, uint d) { return LOCUM_PICK(range.size, d, 1); }
size_t locum_num_groups(locum_Range range, uint d) { return LOCUM_PICK(range.groups, d, 1); }
size_t locum_global_offset(locum_Range range, uint d) { return 0; }
size_t locum_group_id(locum_Range range, uint d) {
  return LOCUM_PICK(range.first_group, d, 0) + get_group_id(d);
}

#define LOCUM_PARAMETERS                                                        \
  LOCUM_THREE(locum_size), LOCUM_THREE(locum_groups), LOCUM_THREE(locum_first), \
      LOCUM_THREE(locum_last), global uint *locum_receipt, ulong locum_seal

// It is used only where it fits 31 bits.
#define LOCUM_OWN_INDEX                                                                        \
  (((uint)get_global_id(2) * (uint)locum_size1 + (uint)get_global_id(1)) * (uint)locum_size0 + \
   (uint)get_global_id(0))

// A GPU takes several instructions over a number of 64 bits, which a light kernel would feel.
#if LOCUM_WIDE
#define LOCUM_COMPARE(d, relation) (get_global_id(d) relation locum_last##d)
#else
#define LOCUM_COMPARE(d, relation) ((uint)get_global_id(d) relation(uint) locum_last##d)
#endif

// Before a barrier, even a return that is never taken slows some compilers' code.
#if LOCUM_PADDED
#define LOCUM_LEAVE_PADDING \
  if (LOCUM_COMPARE(0, >) || LOCUM_COMPARE(1, >)) return
#else
#define LOCUM_LEAVE_PADDING
#endif

// The receipt is prelude.cl's, but only a launch's last work-item signs, and only if the by-value
// arguments arrived whole. An atomic from every group would slow a light kernel. Nearly all
// work-items pass with the one test.
#define LOCUM_ENTER(sum)                                                               \
  const locum_Range locum_range = {LOCUM_LIST(locum_size), LOCUM_LIST(locum_groups),   \
                                   LOCUM_LIST(locum_first)};                           \
  if (LOCUM_COMPARE(0, >=) | LOCUM_COMPARE(1, >)) {                                    \
    LOCUM_LEAVE_PADDING;                                                               \
    if (LOCUM_COMPARE(1, ==) && LOCUM_COMPARE(2, ==) &&                                \
        locum_seal == (sum) + LOCUM_SUM(locum_size) + LOCUM_SUM(locum_groups) +        \
                          LOCUM_SUM(locum_first) + LOCUM_SUM(locum_last) + 0x5EA1UL) { \
      atomic_inc(locum_receipt);                                                       \
    }                                                                                  \
  }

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
