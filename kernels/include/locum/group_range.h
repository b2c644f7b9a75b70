/* How liblocum calls a kernel that locum_add_kernels compiled into a host. Hosts do not use this
 * themselves. The struct begins with its size, and grows only at its end. */
#ifndef LOCUM_GROUP_RANGE_H
#define LOCUM_GROUP_RANGE_H

#include <stddef.h>
#include <stdint.h>

/* Some work-groups of one launch, for the calling thread to run one after another. */
typedef struct locum_group_range {
  size_t struct_size;
  int32_t dimensions;
  /* Both are 1 beyond `dimensions`. For a kernel that cannot see its groups, `local` need not
   * divide `global`: the last groups are then short, and no work-item past `global` runs. */
  int64_t global[3];
  int64_t local[3];
  /* Groups are numbered with the first dimension changing fastest. */
  int64_t first_group;
  int64_t group_count;
  /* For each parameter: a global or constant pointer's address, aligned for what it points to; the
   * address of a local pointer's memory, which is this thread's own and aligned to 128 bytes; or
   * the address of a value, which need not be aligned. */
  void* const* arguments;
} locum_group_range;

/* Returns null, or else a message that lives for ever and names a mistake of the kernel's, such as
 * a barrier that only some work-items reach. It may throw std::bad_alloc. */
typedef const char* (*locum_compiled_kernel)(const locum_group_range* range);

#endif /* LOCUM_GROUP_RANGE_H */
