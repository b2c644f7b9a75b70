/* locum for C, and for any language that can call it. Link liblocum_c.
 *
 * Structs. Zero one, set struct_size to its size, and fill in what you need: zero is always the
 * default. They only grow at their end, and never end in padding, which a later field could not be
 * told from. Where a function takes options, null gives the defaults.
 *
 * Results. A call returns its outcome and, unless `result` is null, stores a locum_result there,
 * on failure too. Free it with locum_result_free. It is null only if memory ran out.
 *
 * Threads. Any number may share a runtime, or read one result. Arguments are borrowed only until
 * the call returns. The C++ headers and the manual give each kernel's meaning.
 */
#ifndef LOCUM_C_API_H
#define LOCUM_C_API_H

#include "locum/plugin.h" /* For outcomes, dtypes and log levels. */

#ifdef __cplusplus
extern "C" {
#endif

#ifdef LOCUM_BUILDING_C_LIBRARY
#define LOCUM_C_API LOCUM_VISIBLE
#else
#define LOCUM_C_API LOCUM_IMPORTED
#endif

typedef struct locum_runtime locum_runtime;
typedef struct locum_result locum_result;
typedef struct locum_stop locum_stop;
typedef struct locum_call locum_call;

LOCUM_C_API const char* locum_version(void);
/* Such as "launch_refused". */
LOCUM_C_API const char* locum_outcome_name(locum_outcome outcome);

/* ---- Arrays and results -------------------------------------------------------------------- */

typedef struct locum_array {
  size_t struct_size;
  const void* data; /* The element whose indices are all zero. An output's must be writable. */
  int32_t dtype;    /* LOCUM_F64 and so on. */
  int32_t rank;
  const int64_t* shape;
  const int64_t* strides; /* In elements. Null for dense, in C order. */
  /* For an input, in place of all the above: a result's "value", wherever that now is. */
  const locum_result* resident;
} locum_array;

/* Strings and arrays last as long as their result. */
LOCUM_C_API const char* locum_result_message(const locum_result* result); /* Empty on success. */
LOCUM_C_API const char* locum_result_json(const locum_result* result);    /* The report. */
LOCUM_C_API const char* locum_result_device(const locum_result* result);  /* Empty if none. */
/* After a failure: whether any of the caller's output was written. */
LOCUM_C_API int32_t locum_result_output_committed(const locum_result* result);
/* Fills `array`, whose struct_size is set, with the named array, dense and on the host. Reading a
 * resident array from its device is a call like any other: `call` limits it, and `reading` gets its
 * result. */
LOCUM_C_API locum_outcome locum_result_array(const locum_result* result, const char* name,
                                             locum_array* array, const locum_call* call,
                                             locum_result** reading);
/* Likewise for the dtype and shape of the result's "value", which is not read: `data` is null. */
LOCUM_C_API locum_outcome locum_result_layout(const locum_result* result, locum_array* array);
LOCUM_C_API void locum_result_free(locum_result* result);

/* ---- Stopping and watching a call ---------------------------------------------------------- */

/* Any thread may request a stop, which lasts. Null if memory ran out. */
LOCUM_C_API locum_stop* locum_stop_create(void);
LOCUM_C_API void locum_stop_request(locum_stop* stop);
LOCUM_C_API void locum_stop_free(locum_stop* stop);

struct locum_call {
  size_t struct_size;
  double seconds; /* Cancels the call after this long. */
  const locum_stop* stop;
  /* On the calling thread. A call from it on the same runtime gets LOCUM_BAD_ARGUMENT. */
  void (*progress)(void* context, double fraction);
  void* context;
};

/* ---- The runtime --------------------------------------------------------------------------- */

enum { LOCUM_SWITCH_DEFAULT = 0, LOCUM_SWITCH_ON = 1, LOCUM_SWITCH_OFF = 2 };

/* An option that is set wins over its environment variable. */
typedef struct locum_runtime_options {
  size_t struct_size;
  const char* backend;
  const char* const* plugin_path; /* Folders, ending in null. */
  const char* cache_dir;
  const char* worker_path;
  double timeout;
  int32_t threads;
  int32_t strict; /* LOCUM_SWITCH_, as are the next three. */
  int32_t isolation;
  int32_t cache;
  int32_t use_environment;
  int32_t log_level; /* LOCUM_LOG_DEBUG to LOCUM_LOG_ERROR; 6 for nothing. */
  /* Takes the log in place of standard error: from any thread, one call at a time. It and its
   * context must last as long as the runtime and its results. */
  void (*log)(void* context, int32_t level, const char* message);
  void* log_context;
  /* LOCUM_SWITCH_ON lets calls on resident arrays return before the device has finished. */
  int32_t deferred;
  int32_t reserved; /* Must be 0. */
} locum_runtime_options;

LOCUM_C_API locum_outcome locum_runtime_create(const locum_runtime_options* options,
                                               locum_runtime** runtime, locum_result** result);
/* Its results stay valid. */
LOCUM_C_API void locum_runtime_free(locum_runtime* runtime);

/* Waits for every call that has returned early. */
LOCUM_C_API locum_outcome locum_runtime_wait(locum_runtime* runtime, const locum_call* call,
                                             locum_result** result);

/* The result's JSON is that of `locum devices --json` or `locum doctor --json`. */
LOCUM_C_API locum_outcome locum_devices(locum_runtime* runtime, const locum_call* call,
                                        locum_result** result);
LOCUM_C_API locum_outcome locum_doctor(locum_runtime* runtime, const locum_call* call,
                                       locum_result** result);

/* Copies `data` to a resident array, the result's "value". */
LOCUM_C_API locum_outcome locum_upload(locum_runtime* runtime, const locum_array* data,
                                       const locum_call* call, locum_result** result);

/* Views of the "value" of `array`, as in locum/resident.hpp. Each is the "value" of `result`, which
 * may outlive `array`. */
LOCUM_C_API locum_outcome locum_slice(const locum_result* array, int32_t axis, int64_t first,
                                      int64_t count, int64_t step, locum_result** result);
LOCUM_C_API locum_outcome locum_reshape(const locum_result* array, int32_t rank,
                                        const int64_t* shape, locum_result** result);
/* A count of 0 reverses the axes. */
LOCUM_C_API locum_outcome locum_transpose(const locum_result* array, int32_t count,
                                          const int64_t* axes, locum_result** result);
LOCUM_C_API locum_outcome locum_broadcast(const locum_result* array, int32_t rank,
                                          const int64_t* shape, locum_result** result);

/* ---- Time series --------------------------------------------------------------------------- */

typedef struct locum_profile_options {
  size_t struct_size;
  int64_t window;
  const int64_t* exclusion; /* Null for window / 4, rounded up. */
  int64_t motifs;           /* How many to find. */
  int64_t discords;
  int32_t raw;
  int32_t left_right;
} locum_profile_options;

/* `against` is null for a self-join. The arrays are "distance" (f64) and "neighbor" (i64); those
 * two after "left_" and "right_"; and those two and "index" after "motif_" and "discord_". */
LOCUM_C_API locum_outcome locum_matrix_profile(locum_runtime* runtime, const locum_array* series,
                                               const locum_array* against,
                                               const locum_profile_options* options,
                                               const locum_call* call, locum_result** result);

typedef struct locum_search_options {
  size_t struct_size;
  int64_t top; /* The most matches; 0 for one. */
  int32_t raw;
  int32_t reserved; /* Must be 0. */
} locum_search_options;

/* The arrays are "distance", "match_index" and "match_distance". */
LOCUM_C_API locum_outcome locum_search(locum_runtime* runtime, const locum_array* series,
                                       const locum_array* query,
                                       const locum_search_options* options, const locum_call* call,
                                       locum_result** result);

/* ---- Arrays in, an array out ---------------------------------------------------------------
 * These write `out` or, if that is null, make the result's "value". */

typedef struct locum_reduce_options {
  size_t struct_size;
  const int64_t* axis; /* Null for the whole array. */
  int64_t ddof;
  int32_t skip_nan;
  int32_t keep_dims;
} locum_reduce_options;

/* `reduction` is a name such as "sum". `y` is null except for "dot" and "vdot". */
LOCUM_C_API locum_outcome locum_reduce(locum_runtime* runtime, const char* reduction,
                                       const locum_array* x, const locum_array* y,
                                       const locum_array* out, const locum_reduce_options* options,
                                       const locum_call* call, locum_result** result);

/* names[i] stands for operands[i]. A scalar is an array of rank 0, or a literal in the text. */
LOCUM_C_API locum_outcome locum_evaluate(locum_runtime* runtime, const char* expression,
                                         size_t count, const char* const* names,
                                         const locum_array* const* operands, const locum_array* out,
                                         const locum_call* call, locum_result** result);

/* Reduces an expression in one pass. The arguments are those of the two functions above, and
 * `axes`, which unless it is null names any number of axes in place of the options' one. */
LOCUM_C_API locum_outcome locum_reduce_expression(
    locum_runtime* runtime, const char* reduction, const char* expression, size_t count,
    const char* const* names, const locum_array* const* operands, int32_t axis_count,
    const int64_t* axes, const locum_array* out, const locum_reduce_options* options,
    const locum_call* call, locum_result** result);

enum { LOCUM_AS_IS = 0, LOCUM_TRANSPOSE = 1, LOCUM_CONJUGATE_TRANSPOSE = 2 };

typedef struct locum_gemm_options {
  size_t struct_size;
  const double* alpha; /* The real and imaginary parts. Null for 1. */
  const double* beta;  /* Null for 0. */
  int32_t trans_a;
  int32_t trans_b;
} locum_gemm_options;

/* alpha op(a) op(b) + beta C. With `out`, that is C too, and `c` is null. Otherwise C is `c`, which
 * may be null if beta is 0. */
LOCUM_C_API locum_outcome locum_gemm(locum_runtime* runtime, const locum_array* a,
                                     const locum_array* b, const locum_array* c,
                                     const locum_array* out, const locum_gemm_options* options,
                                     const locum_call* call, locum_result** result);

/* ---- Kernels of your own, in OpenCL C ------------------------------------------------------ */

typedef struct locum_kernel locum_kernel;

typedef struct locum_launch_options {
  size_t struct_size;
  int64_t global[3]; /* Work-items. The first size is get_global_id(0)'s. */
  int64_t local[3];  /* The size of a work-group. With zeros, locum picks one. */
  int32_t dimensions;
  int32_t separable; /* The work-groups may run in any number of launches. */
} locum_launch_options;

/* Set `array`, or `output`, or the counts. */
typedef struct locum_argument {
  size_t struct_size;
  const locum_array* array;  /* For a pointer; or a number, as an array of rank 0. */
  const locum_array* output; /* The dtype and shape of a new array of zeros. */
  int64_t local_count;       /* Elements of local memory, */
  int64_t local_per_item;    /* and so many more for each work-item of a group. */
} locum_argument;

typedef struct locum_kernel_options {
  size_t struct_size;
  const char* const* defines; /* Each NAME=VALUE or NAME, ending in null. */
  const double* tolerance;
  /* Does a whole launch on the host, and returns 0 unless it fails. It gets the kernel's arguments
   * without the local ones, dense, and writes the outputs in place. Any thread may call it, for as
   * long as the kernel or one of its outputs lives. */
  int32_t (*stand_in)(void* context, int32_t dimensions, const int64_t* global, size_t count,
                      const locum_array* const* arguments);
  void* context;
  /* Called once, when `context` is no longer needed, even if no kernel is made. */
  void (*release)(void* context);
  /* The launch that each device is proved on. Without it, the first real one serves. */
  const locum_launch_options* example;
  const locum_argument* const* example_arguments;
  size_t example_count;
} locum_kernel_options;

/* Reads the kernel `name` from `source`, and touches no device. */
LOCUM_C_API locum_outcome locum_kernel_create(const char* source, const char* name,
                                              const locum_kernel_options* options,
                                              locum_kernel** kernel, locum_result** result);
/* Its results stay valid. */
LOCUM_C_API void locum_kernel_free(locum_kernel* kernel);

enum {
  LOCUM_PARAMETER_NONE = 0, /* The kernel has fewer. */
  LOCUM_PARAMETER_VALUE = 1,
  LOCUM_PARAMETER_READ = 2,
  LOCUM_PARAMETER_WRITE = 3, /* A global pointer that is not const. Its array must be writable. */
  LOCUM_PARAMETER_LOCAL = 4
};

/* How the kernel takes its argument at `index`. */
LOCUM_C_API int32_t locum_kernel_parameter(const locum_kernel* kernel, size_t index);

/* The result's "value" is the first output, if there is one. */
LOCUM_C_API locum_outcome locum_launch(locum_runtime* runtime, const locum_kernel* kernel,
                                       const locum_launch_options* options, size_t count,
                                       const locum_argument* const* arguments,
                                       const locum_call* call, locum_result** result);
/* A result whose "value" is that output, or null if there are fewer. It is freed with `result`. */
LOCUM_C_API const locum_result* locum_result_output(const locum_result* result, size_t index);

#ifdef __cplusplus
}
#endif

#endif /* LOCUM_C_API_H */
