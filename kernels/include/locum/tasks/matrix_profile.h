/* The tasks of the kernel "matrix_profile". A plugin may offer any of them, and most
 * leave prepare and finish to the CPU.
 *
 * T is the program's type, f32 or f64. A series of w windows has w + window - 1 samples. The last
 * axis of every operand has stride 1.
 */
#ifndef LOCUM_TASKS_MATRIX_PROFILE_H
#define LOCUM_TASKS_MATRIX_PROFILE_H

#include <stdint.h>

#define LOCUM_MP_KERNEL "matrix_profile"

typedef struct locum_mp_params {
  int64_t window;
  int64_t raw; /* For finish and search: 1 for plain Euclidean distance. */
  /* The rest is for the sweeps. Their cells are (i + k * period, j + k * period) for i < rows,
   * j < columns, k < batch and j - i >= min_diagonal. Indices stay below 2^30. */
  int64_t rows;
  int64_t columns;
  int64_t min_diagonal; /* At least 1 - rows. */
  int64_t batch;
  int64_t period;
} locum_mp_params;

/* ---- "prepare/T": the moments of each window -----------------------------------------------
 *   0  samples  T    read
 *   1  moments  f64  write  [4][w]
 * With x = sample * SCALE - CENTRE - RESIDUAL, a window's x sum to 0 and their squares to NORM^2.
 * SCALE is a power of two that brings the window's largest magnitude near 1. NORM is 0 for a
 * constant window, and NaN for one that holds NaN or infinity. */
enum { LOCUM_MP_SCALE, LOCUM_MP_CENTRE, LOCUM_MP_RESIDUAL, LOCUM_MP_NORM, LOCUM_MP_MOMENTS };

/* ---- "sweep/T": the best correlation in each row and column of a block ----------------------
 * Operands 0 to 3 are the rows', and 4 to 7 the columns'. Without 7, columns' bests are not wanted.
 *   0, 4  samples  T    read
 *   1, 5  steps    T    read    [6][w]
 *   2, 6  states   u8   read    [w]
 *   3, 7  best     u64  update  [w]
 *
 * SCALE, CENTRE and RESIDUAL give x as above. A cell's cov is the dot product of its windows' x,
 * and their correlation r is cov * INVERSE[i] * INVERSE[j]. Where both states are FOLLOWS,
 *   cov(i, j) = cov(i - 1, j - 1) + DF[i] * DG[j] + DF[j] * DG[i].
 * Where either is RESTART, rounding would swamp that, so take the dot product. A cell with an
 * ABSENT window does not count. DF and DG are 0 unless the state is FOLLOWS; INVERSE is 0 if it is
 * ABSENT.
 *
 * A best holds the bits of the float max(0, 1 - r), its gap, above a 32-bit index into the other
 * side's operands, so a smaller best is a better one. It arrives with the index NONE and the gap
 * to beat. Cells that beat it by less than the slack may be ignored, and on periodic data must be,
 * for speed. */
enum { LOCUM_MP_INVERSE = 3, LOCUM_MP_DF, LOCUM_MP_DG, LOCUM_MP_STEPS };
enum { LOCUM_MP_ABSENT, LOCUM_MP_RESTART, LOCUM_MP_FOLLOWS };
enum {
  LOCUM_MP_SAMPLES_AT,
  LOCUM_MP_STEPS_AT,
  LOCUM_MP_STATES_AT,
  LOCUM_MP_BEST_AT,
  LOCUM_MP_SIDE
};

/* A variant of sweep/T may run other code from this window up: it is proved on both sides. */
#define LOCUM_MP_LONG_WINDOW 128
#define LOCUM_MP_NONE 0xFFFFFFFFu
#define LOCUM_MP_NO_GAP 4.0f /* Beaten by every cell. */
#define LOCUM_MP_SLACK_F32 1e-5f
#define LOCUM_MP_SLACK_F64 1e-12

/* ---- "raw_sweep/T": the same for plain Euclidean distance -----------------------------------
 * x is sample * SCALE, with one SCALE throughout, and INVERSE is 1 unless the window is ABSENT.
 * A cell's D is the sum of the squared differences of its windows' x, below 2^124 for f32 and
 * 2^1014 for f64. DF is the x that entered the window, and DG the one that left it, so that
 *   D(i, j) = D(i - 1, j - 1) - (DG[i] - DG[j])^2 + (DF[i] - DF[j])^2.
 * A gap is the top 32 bits of max(0, D) as a T, which order as D does. There is no slack. */
#define LOCUM_MP_NO_RAW_GAP 0x7F700000u /* Beaten by every cell. */

/* ---- "top_sweep/T", "top_raw_sweep/T": the k best of each row and column ---------------------
 * As above, except that a side's bests are k runs of w, one for each rank. All of a
 * window's ranks arrive alike. They leave with its k best cells that beat that gap, in order of
 * their gaps, and unchanged where there are fewer. */

/* ---- "joint_sweep/KIND/d/T": d series together, in a batch of 1 ------------------------------
 * Operands 0 to 2 are the rows', and 3 to 5 the columns'. Without 5, columns' bests are not wanted.
 *   0, 3  samples  T    read    [d][w + window - 1]
 *   1, 4  steps    T    read    [7 d][w]  Each series' six rows as above, and then its FLOOR.
 *   2, 5  best     u64  update  [d k w]   For each of d layers, k ranks as above.
 * There are no states: DF is NaN for a RESTART, and INVERSE is 0 if a window is ABSENT.
 *
 * In each series a cell has a distance, which is infinite if either FLOOR is. By KIND, it is
 *   z      sqrt(max(0, FLOOR[i] + FLOOR[j] - r)), where r is 0 if either INVERSE is;
 *   raw    sqrt(D);
 *   power  D^(1 / p), where D sums |difference|^p and not squares. T is f64.
 * D must be summed afresh before its values along the diagonal add up to DRIFT times the latest.
 *
 * The first `fixed` distances keep their places, and the rest are sorted. A cell's gap in layer l
 * is the sum of the first l + 1, as a float, and is below LOCUM_MP_NO_RAW_GAP if it is finite. */
typedef struct locum_mp_joint_params {
  locum_mp_params block;
  int64_t fixed;
  int64_t falling; /* 1 to sort the greatest first. */
  double p;
} locum_mp_joint_params;

enum { LOCUM_MP_FLOOR = LOCUM_MP_STEPS, LOCUM_MP_JOINT_STEPS };
enum { LOCUM_MP_JOINT_BEST_AT = LOCUM_MP_STEPS_AT + 1, LOCUM_MP_JOINT_SIDE };
#define LOCUM_MP_DRIFT_F32 4096
#define LOCUM_MP_DRIFT_F64 8388608

/* ---- "screen/f32" of the kernel "matrix_profile_screen" ---------------------------------------
 * The result of top_sweep/f64, for any k and to its tolerance, from floats alone.
 * Operands 0 to 2 are the rows', and 3 to 5 the columns'. Without 5, columns' bests are not wanted.
 *   0, 3  samples  f32  read    [2][w + window - 1]  Each is the sum of a high and a low part.
 *   1, 4  windows  f32  read    [3][w]
 *   2, 5  best     u64  update  [k w]
 * A window's x are its samples less MEAN + MEAN_LOW, and INVERSE is 1 over their norm, or NaN if
 * the window is absent. A norm is from 2^-40 to 2^40, and at least 2^-16 |MEAN| sqrt(window).
 * Samples are below 2^56. A window whose gap to beat is at most SLACK_F64 may be left as it is.
 *
 * The two parameters are advice on how to skip cells, which docs/screening.md explains. */
typedef struct locum_mp_screen_params {
  locum_mp_params block;
  int64_t run;      /* Rows that share a core: at most LONGEST_RUN, and (window + 1) / 2. */
  int64_t segments; /* Of a core: at most MOST_SEGMENTS, and its length. */
} locum_mp_screen_params;

#define LOCUM_MP_SCREEN_KERNEL "matrix_profile_screen"
#define LOCUM_MP_SCREEN_PROGRAM "screen/f32"
/* The name of a variant that multiplies f16 descriptions. It is advised to have short runs. */
#define LOCUM_MP_SCREEN_IN_HALVES "mma"
#define LOCUM_MP_LONGEST_SCREENED 16384 /* Window. */
#define LOCUM_MP_LONGEST_RUN 128
#define LOCUM_MP_MOST_SEGMENTS 63
enum {
  LOCUM_MP_SCREEN_MEAN,
  LOCUM_MP_SCREEN_MEAN_LOW,
  LOCUM_MP_SCREEN_INVERSE,
  LOCUM_MP_SCREEN_ROWS
};
enum { LOCUM_MP_SCREEN_WINDOWS_AT = 1, LOCUM_MP_SCREEN_BEST_AT, LOCUM_MP_SCREEN_SIDE };

/* ---- "finish/T": the distance from each row to its neighbour, directly, in f64 --------------
 *   0, 2  samples   T    read   The rows', then the neighbours'.
 *   1, 3  moments   f64  read
 *   4     neighbor  i64  read   [w]  An index into 2 and 3, or -1 for an infinite distance.
 *   5     distance  f64  write  [w]
 * A constant window is 0 from another, and sqrt(window) from any other window, unless raw. */

/* ---- "search/T": the distance from one query to each window ---------------------------------
 *   0  samples   T    read
 *   1  query     f64  read   [window]  If raw, its samples, which are finite and exact as T.
 *                                      Otherwise its x / NORM, or zeros if it is constant.
 *   2  distance  f64  write  [w]       Infinite for a window that is not finite.
 * It is computed in f64. For f32 samples, a device without f64 may use f32. */

/* ---- "general_search/T": the same for a query with gaps, or another power --------------------
 * Where the query is NaN, both it and the window are taken to have no sample. A raw distance is
 * the p-th root of the sum of |difference|^p. For f32, p is 2. */
typedef struct locum_mp_search_params {
  locum_mp_params search;
  double p;
} locum_mp_search_params;

#endif /* LOCUM_TASKS_MATRIX_PROFILE_H */
