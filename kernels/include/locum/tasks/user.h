/* The tasks of users' own kernels.
 *
 * The source is the user's OpenCL C, preprocessed, with these hooks for the plugin to define first.
 * A launch may be padded to whole groups or cut into several, so the hooks supply the true sizes.
 *
 *   LOCUM_PARAMETERS    ends the parameters of the one kernel, which is named locum_run.
 *   LOCUM_ENTER(sum);   starts its body. `sum` is a ulong: that of the bits of every lane of its
 *                       by-value arguments, each widened with zeros. It declares `locum_range`,
 *                       a variable of the type locum_Range, and may return.
 *   LOCUM_LEAVE;        comes before each of its returns, and at its end.
 *   locum_global_size(locum_range, d), locum_num_groups, locum_group_id and locum_global_offset
 *                       stand for the work-item functions of those names. Functions that need
 *                       `locum_range` take it as an added first parameter.
 */
#ifndef LOCUM_TASKS_USER_H
#define LOCUM_TASKS_USER_H

#endif /* LOCUM_TASKS_USER_H */
