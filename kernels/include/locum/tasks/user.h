/* The tasks of the kernel "user": one task is one whole launch of a user's own kernel.
 *
 * A program's key is NAME/HASH, and then any of: /f64; /cl_... for each extension that the kernel
 * needs; /fixed=XxYxZ if its group size is given; /own=... for each rewritten source; and
 * /stand-in=N if the host can stand in.
 *
 * The parameters are a locum_user_launch, a locum_user_argument for each of the kernel's
 * parameters, and the source. Operands are rows of bytes. One that is only written starts as zeros,
 * which is the plugin's job. A plugin calls ran_as just before the user's code first runs, so that
 * the host can tell the kernel's crash from the compiler's.
 *
 * The source is the user's OpenCL C, preprocessed, with these hooks for the plugin to define first.
 * A launch may be padded to whole groups or cut into several, so the hooks supply the true sizes.
 *
 *   LOCUM_PARAMETERS    ends the parameters of the one kernel, which is named locum_run.
 *   LOCUM_ENTER(sum);   starts its body. `sum` is a ulong: that of the bits of every lane of its
 *                       by-value arguments, each widened with zeros. It declares `locum_range`,
 *                       a variable of the type locum_Range.
 *   LOCUM_FOR_EACH_ITEM comes before the one call that does a work-item's work, in a kernel that
 *                       cannot see its groups. It may run the call any number of times.
 *   LOCUM_LEAVE;        comes before each of its returns, and at its end.
 *   LOCUM_OWN_INDEX     is the work-item's number, with the first dimension changing fastest.
 *   locum_global_id(locum_range, d), locum_global_size, locum_num_groups, locum_group_id and
 *   locum_global_offset stand for the work-item functions of those names. Functions that need
 *                       `locum_range` take it as an added first parameter.
 */
#ifndef LOCUM_TASKS_USER_H
#define LOCUM_TASKS_USER_H

#include <stdint.h>

#define LOCUM_USER_KERNEL "user"

/* The kernel can tell how it is grouped, so no work-item may be added to fill a group. */
#define LOCUM_USER_SEES_GROUPS 1u
/* The groups must have exactly the size `local`. */
#define LOCUM_USER_FIXED_GROUP 2u
/* The groups may run in any number of launches. */
#define LOCUM_USER_SEPARABLE 4u
/* A proof: the last operand receives a locum_user_coverage. */
#define LOCUM_USER_PROOF 8u

/* Threads that a plugin in the host's process lends to the stand-in. `share` calls `body` once for
 * each piece, on any of them, and returns 0 unless the task was cancelled first. */
typedef struct locum_user_threads {
  void* context;
  int32_t count;
  int32_t (*share)(void* context, int64_t pieces, void (*body)(void* work, int64_t piece),
                   void* work);
} locum_user_threads;

typedef struct locum_user_launch {
  /* Both are 1 beyond `dimensions`. `local` divides `global`. Unless it is fixed, it is powers of
   * two that a plugin may lower, or replace if the kernel cannot see its groups. */
  int64_t global[3];
  int64_t local[3];
  int32_t dimensions;
  uint32_t flags;
  int64_t argument_count;
  uint64_t value_sum; /* What LOCUM_ENTER should be given. */
  /* For a proof: about how many work-items to run, in three stretches. 0 means all of them. */
  int64_t sample_items;
  /* Does the whole task, given each operand's address. It returns 0, or else has not finished. */
  int32_t (*stand_in)(void* context, void* const* operands, const locum_user_threads* threads);
  void* stand_in_context;
} locum_user_launch;

enum { LOCUM_USER_VALUE, LOCUM_USER_GLOBAL, LOCUM_USER_CONSTANT, LOCUM_USER_LOCAL };

typedef struct locum_user_argument {
  int32_t kind;
  int32_t operand; /* For a global or constant pointer. Arguments may share one. */
  int64_t bytes;   /* Of the value, the array or the local memory. */
  /* Local memory has this much more for each work-item of a group. In an array that is only
   * written, each work-item writes this much, from the start, so that part need not be zeros first.
   */
  int64_t bytes_per_item;
  unsigned char value[128];
} locum_user_argument;

/* What a proof ran. Groups are numbered with the first dimension changing fastest. */
typedef struct locum_user_coverage {
  int64_t local[3];
  int64_t first_group[3];
  int64_t group_count[3];
} locum_user_coverage;

#endif /* LOCUM_TASKS_USER_H */
