/* The contract between locum and a backend. Plain C99; a plugin needs nothing else.
 *
 * A plugin is a shared library that exports one function, locum_plugin_entry. It does not link
 * liblocum, and it is never unloaded. Loading it, locum_plugin_entry and list_units must touch no
 * driver, because they run in the host's process.
 *
 * Growth. Every struct begins with its size in bytes, set by whoever fills it, and only grows at
 * its end. Read a field that is newer than version 1 only if struct_size covers it. Ignore flags
 * that you do not know. LOCUM_ABI_VERSION changes only when the meaning of something that already
 * exists does, and locum goes on loading plugins of every earlier version.
 *
 * Ownership. Whatever a function is given, callbacks included, is borrowed until it returns; only
 * locum_host lives longer. Strings are UTF-8, end in a zero, and are never null.
 *
 * Threads. Functions of one instance are called by one thread at a time, though not always the
 * same one, unless the plugin sets LOCUM_PLUGIN_THREAD_SAFE. Instances are independent. Calls
 * arrive in the default floating-point mode.
 *
 * Failure. Nothing throws, exits or aborts across this interface. A function that fails returns an
 * outcome and describes it in its locum_status.
 */
#ifndef LOCUM_PLUGIN_H
#define LOCUM_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#include "locum/visibility.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LOCUM_ABI_VERSION 1

/* How a function ended, and so what locum does next. An unknown value is LOCUM_DEVICE_LOST. */
typedef int32_t locum_outcome;
enum {
  LOCUM_OK = 0,
  LOCUM_BAD_ARGUMENT = 1,   /* The task is malformed. The call fails, and no device is blamed. */
  LOCUM_CANCELLED = 2,      /* Only after locum_control.cancelled said so. */
  LOCUM_UNSUPPORTED = 3,    /* Next device. Return this rather than lower the precision. */
  LOCUM_LAUNCH_REFUSED = 4, /* Next variant, then next device. */
  LOCUM_BUILD_FAILED = 5,   /* Likewise. Put the build log in the message. */
  LOCUM_WRONG_RESULT = 6,   /* Likewise. */
  LOCUM_OUT_OF_MEMORY = 7,  /* Smaller tasks, then next device; for this call only. */
  LOCUM_DEVICE_LOST = 8,    /* The instance is destroyed. The device is tried again later. */
  LOCUM_CRASHED = 9,        /* Likewise. */
  LOCUM_TIMED_OUT = 10      /* Likewise. */
};

/* The failure depends on this task's shape, so locum does not remember it against the variant. */
#define LOCUM_STATUS_THIS_TASK_ONLY 1u

/* Owned by locum, and cleared before each call. Fill it in before returning a failure. */
typedef struct locum_status {
  size_t struct_size;
  int32_t code;   /* The driver's own code, or 0. */
  uint32_t flags; /* LOCUM_STATUS_ */
  char* message;  /* Room for message_capacity bytes, the final zero among them. */
  size_t message_capacity;
} locum_status;

/* ---- What locum gives an instance ---------------------------------------------------------- */

enum { LOCUM_LOG_DEBUG = 1, LOCUM_LOG_INFO = 2, LOCUM_LOG_WARN = 3, LOCUM_LOG_ERROR = 4 };

/* Valid until destroy returns. Its functions take `context` first, and any thread may call them. */
typedef struct locum_host {
  size_t struct_size;
  void* context;
  const char* version;   /* locum's own. */
  const char* cache_dir; /* Empty if the cache is off. It may be absent, full or read-only. */
  int32_t threads;       /* The most CPU threads to use; 0 for all that the process may. */

  /* Never print: log. */
  void (*log)(void* context, int32_t level, const char* message);

  /* A checksummed store in the cache folder, for built programs. The key must hold all that the
   * bytes depend on, and may be long. cache_load calls `found` once if there is an intact entry,
   * and otherwise not at all. cache_store may do nothing. */
  void (*cache_load)(void* context, const char* key,
                     void (*found)(void* user, const void* data, size_t size), void* user);
  void (*cache_store)(void* context, const char* key, const void* data, size_t size);

  /* Newer than version 1. In a worker, the data of a large `write` or `read` lies in this memory,
   * which starts on a page. A plugin may pin it, and so save a copy. Elsewhere it is null. */
  void* transfer_memory;
  int64_t transfer_bytes;
} locum_host;

/* ---- What a plugin lists ------------------------------------------------------------------- */

/* A part of an isolated plugin that gets a worker process of its own, such as one driver. */
typedef struct locum_unit {
  size_t struct_size;
  const char* name;
  const char* const* environment; /* "NAME=value" settings for the worker, ending in null. */
} locum_unit;

enum { LOCUM_DEVICE_CPU = 0, LOCUM_DEVICE_GPU = 1, LOCUM_DEVICE_ACCELERATOR = 2 };

#define LOCUM_DEVICE_F64 1u /* The device computes in doubles. */
/* Nothing resets the device when a launch is long, so its tasks may be longer. */
#define LOCUM_DEVICE_NO_WATCHDOG 2u
/* Several threads may be in the four memory functions at once, also while one is in `run`. In a
 * worker, locum then moves some tasks' operands and results while another task computes. */
#define LOCUM_DEVICE_OVERLAPS 4u

/* Other functions name a device by its position in the instance's list, from 0. */
typedef struct locum_device {
  size_t struct_size;
  const char* name;
  const char* driver; /* The driver's name and version. */
  /* The same for one device from run to run, and different for any other device or driver
   * version. Health and proofs are filed under it, and a second device with it is a duplicate. */
  const char* key;
  int32_t type;                 /* LOCUM_DEVICE_CPU, _GPU or _ACCELERATOR */
  uint32_t flags;               /* LOCUM_DEVICE_F64, _NO_WATCHDOG, _OVERLAPS */
  int64_t memory_bytes;         /* 0 if there is no limit but the host's. */
  int64_t largest_buffer_bytes; /* Likewise. */
} locum_device;

/* Once the variant has written its first byte, it fails only by being cancelled. */
#define LOCUM_VARIANT_IN_PLACE 1u

/* One way for a device to run a program. */
typedef struct locum_variant {
  size_t struct_size;
  const char* name;
  /* Changes whenever the variant's code or launch shape does. A passed proof is kept on disk under
   * it; if it is empty, every runtime proves the variant anew. */
  const char* fingerprint;
  uint32_t flags; /* LOCUM_VARIANT_ */
  /* A guess at arithmetic operations a second, or 0 if unknown. It sizes the first task and guides
   * `auto` until locum has measured the variant. */
  double speed;
} locum_variant;

/* Newer than version 1, for `locum tune`. A variant with this flag is the start of the struct
 * below, whose size its `struct_size` gives. */
#define LOCUM_VARIANT_TUNABLE 2u

/* `shapes` lists every shape that the variant can take on this device, with a space between them
 * and its usual one first. A shape is whole numbers joined by commas, such as "64,64,8", and like
 * numbers should give like speeds. locum asks for one by running the variant "NAME:64,64,8",
 * which it proves apart. Variants with the same `tuning`, of whatever kernel or program, all get
 * the shape that won for one of them, if they list it. */
typedef struct locum_tunable_variant {
  locum_variant variant;
  const char* tuning;
  const char* shapes;
} locum_tunable_variant;

/* ---- Tasks --------------------------------------------------------------------------------- */

enum {
  LOCUM_I8 = 0,
  LOCUM_I16 = 1,
  LOCUM_I32 = 2,
  LOCUM_I64 = 3,
  LOCUM_U8 = 4,
  LOCUM_U16 = 5,
  LOCUM_U32 = 6,
  LOCUM_U64 = 7,
  LOCUM_F32 = 8,
  LOCUM_F64 = 9,
  LOCUM_C64 = 10, /* Two floats, the real part first. */
  LOCUM_C128 = 11,
  LOCUM_BOOL = 12 /* One byte, 0 or 1. Only kernels newer than version 1 have such operands. */
};

#define LOCUM_READ 1u
#define LOCUM_WRITE 2u /* Without LOCUM_READ: it starts undefined, so write every element. */

/* Element (i, j, ...) is number offset + i * strides[0] + j * strides[1] + ... of the buffer.
 * Strides may be zero or negative, and a length may be zero. Touch no other element. */
typedef struct locum_operand {
  size_t struct_size;
  void* buffer; /* From `allocate` if the plugin has it, and otherwise a host address. */
  int64_t offset;
  int32_t dtype;
  uint32_t access; /* LOCUM_READ, LOCUM_WRITE or both */
  int32_t rank;
  const int64_t* shape;
  const int64_t* strides;
} locum_operand;

/* The variant has no passed proof on this device: build from source, not from the cache. So a bad
 * binary cannot outlive the proof that it failed. */
#define LOCUM_TASK_UNPROVED 1u
/* `run` may return once the task is queued behind earlier ones. Only for a plugin with `finish`. */
#define LOCUM_TASK_NO_WAIT 2u

/* A header under locum/tasks/ gives each kernel's programs, parameters and operands. */
typedef struct locum_task {
  size_t struct_size;
  const char* kernel;
  const char* program; /* Tasks with one program key must run the same device code. */
  const void* params;  /* Plain bytes, without pointers, and not aligned. */
  size_t params_size;
  const locum_operand* const* operands;
  int32_t operand_count;
  uint32_t flags; /* LOCUM_TASK_ */
} locum_task;

/* Any thread may call these, cheaply, until `run` returns. */
typedef struct locum_control {
  size_t struct_size;
  void* context;
  /* Says that the task is alive, and what share of it is done. The timeout counts from here. */
  void (*progress)(void* context, double fraction);
  /* Once this is nonzero, return LOCUM_CANCELLED. Ask at least ten times a second. */
  int32_t (*cancelled)(void* context);
  /* Newer than version 1, and only for the thread that runs the task. The variant has passed this
   * task on to another's code, and the report will name that one. */
  void (*ran_as)(void* context, const char* variant);
} locum_control;

/* ---- The plugin ---------------------------------------------------------------------------- */

/* Run in worker processes, where a crash or a hang cannot harm the host. */
#define LOCUM_PLUGIN_ISOLATE 1u
/* Follows every list of devices. If it is not isolated, it is trusted without proofs or spot
 * checks. Only the first plugin found with this flag is the last resort. */
#define LOCUM_PLUGIN_LAST_RESORT 2u
/* Several threads may be in one instance's functions at once. */
#define LOCUM_PLUGIN_THREAD_SAFE 4u

typedef struct locum_plugin {
  size_t struct_size;
  uint32_t abi_version; /* LOCUM_ABI_VERSION, as the plugin was built. */
  uint32_t flags;       /* LOCUM_PLUGIN_ */
  const char* name;     /* For LOCUM_BACKEND: lower-case letters, digits, '_' and '-'. */

  /* Required. A runtime creates its instance on first need, and a new one after a lost device. An
   * isolated plugin gets one for each device that is used. In a forked child, the parent's
   * instances are neither used nor destroyed. */
  locum_outcome (*create)(const locum_host* host, void** instance, locum_status* status);
  void (*destroy)(void* instance);

  /* Required, and called once before the functions below. Calls `add` for each device, in an order
   * that is the same from run to run. Having none is no failure; to tell the user why there is
   * none and what to try, return LOCUM_UNSUPPORTED with that message. */
  locum_outcome (*list_devices)(void* instance, void (*add)(void* list, const locum_device*),
                                void* list, locum_status* status);

  /* Required. Calls `add` for each variant, best first, without building anything. Returns
   * LOCUM_UNSUPPORTED, with the reason, for a kernel or program that the device cannot run. */
  locum_outcome (*list_variants)(void* instance, int32_t device, const char* kernel,
                                 const char* program, void (*add)(void* list, const locum_variant*),
                                 void* list, locum_status* status);

  /* Required. Runs the task with a listed variant, and returns when the device has finished. locum
   * cuts tasks to take well under half a second. A failure may leave written operands spoiled. */
  locum_outcome (*run)(void* instance, int32_t device, const char* variant, const locum_task* task,
                       const locum_control* control, locum_status* status);

  /* Optional: all four or none. Device memory, which locum owns and frees before destroy. Sizes and
   * offsets count bytes, and sizes are never zero. `read` returns when the data has arrived, and
   * `write` when `data` may be reused. */
  locum_outcome (*allocate)(void* instance, int32_t device, int64_t size, void** buffer,
                            locum_status* status);
  void (*free)(void* instance, int32_t device, void* buffer);
  locum_outcome (*write)(void* instance, int32_t device, void* buffer, int64_t offset,
                         const void* data, int64_t size, locum_status* status);
  locum_outcome (*read)(void* instance, int32_t device, void* buffer, int64_t offset, void* data,
                        int64_t size, locum_status* status);

  /* Optional, for isolated plugins; without it there is one unit. Calls `add` for each unit, in an
   * order that is the same from run to run. LOCUM_UNSUPPORTED is as for list_devices. */
  locum_outcome (*list_units)(void (*add)(void* list, const locum_unit*), void* list,
                              locum_status* status);

  /* Optional, and newer than version 1. Waits for the tasks that were run with LOCUM_TASK_NO_WAIT,
   * and fails if any did. Between such a task and this, locum only runs more of them. */
  locum_outcome (*finish)(void* instance, int32_t device, locum_status* status);
} locum_plugin;

#define LOCUM_PLUGIN_EXPORT LOCUM_VISIBLE

/* Returns a table that lives for ever, or null if the plugin cannot serve a host this old. */
LOCUM_PLUGIN_EXPORT const locum_plugin* locum_plugin_entry(uint32_t host_abi_version);

#ifdef __cplusplus
}
#endif

#endif /* LOCUM_PLUGIN_H */
