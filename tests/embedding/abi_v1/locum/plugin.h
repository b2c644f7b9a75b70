/* Version 1 of the plugin ABI, without its comments. Never edit this copy. */
#ifndef LOCUM_PLUGIN_H
#define LOCUM_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOCUM_ABI_VERSION 1

typedef int32_t locum_outcome;
enum {
  LOCUM_OK = 0,
  LOCUM_BAD_ARGUMENT = 1,
  LOCUM_CANCELLED = 2,
  LOCUM_UNSUPPORTED = 3,
  LOCUM_LAUNCH_REFUSED = 4,
  LOCUM_BUILD_FAILED = 5,
  LOCUM_WRONG_RESULT = 6,
  LOCUM_OUT_OF_MEMORY = 7,
  LOCUM_DEVICE_LOST = 8,
  LOCUM_CRASHED = 9,
  LOCUM_TIMED_OUT = 10
};

#define LOCUM_STATUS_THIS_TASK_ONLY 1u

typedef struct locum_status {
  size_t struct_size;
  int32_t code;
  uint32_t flags;
  char* message;
  size_t message_capacity;
} locum_status;

enum { LOCUM_LOG_DEBUG = 1, LOCUM_LOG_INFO = 2, LOCUM_LOG_WARN = 3, LOCUM_LOG_ERROR = 4 };

typedef struct locum_host {
  size_t struct_size;
  void* context;
  const char* version;
  const char* cache_dir;
  int32_t threads;

  void (*log)(void* context, int32_t level, const char* message);

  void (*cache_load)(void* context, const char* key,
                     void (*found)(void* user, const void* data, size_t size), void* user);
  void (*cache_store)(void* context, const char* key, const void* data, size_t size);
} locum_host;

typedef struct locum_unit {
  size_t struct_size;
  const char* name;
  const char* const* environment;
} locum_unit;

enum { LOCUM_DEVICE_CPU = 0, LOCUM_DEVICE_GPU = 1, LOCUM_DEVICE_ACCELERATOR = 2 };

#define LOCUM_DEVICE_F64 1u

typedef struct locum_device {
  size_t struct_size;
  const char* name;
  const char* driver;

  const char* key;
  int32_t type;
  uint32_t flags;
  int64_t memory_bytes;
  int64_t largest_buffer_bytes;
} locum_device;

#define LOCUM_VARIANT_IN_PLACE 1u

typedef struct locum_variant {
  size_t struct_size;
  const char* name;

  const char* fingerprint;
  uint32_t flags;

  double speed;
} locum_variant;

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
  LOCUM_C64 = 10,
  LOCUM_C128 = 11
};

#define LOCUM_READ 1u
#define LOCUM_WRITE 2u

typedef struct locum_operand {
  size_t struct_size;
  void* buffer;
  int64_t offset;
  int32_t dtype;
  uint32_t access;
  int32_t rank;
  const int64_t* shape;
  const int64_t* strides;
} locum_operand;

#define LOCUM_TASK_UNPROVED 1u

typedef struct locum_task {
  size_t struct_size;
  const char* kernel;
  const char* program;
  const void* params;
  size_t params_size;
  const locum_operand* const* operands;
  int32_t operand_count;
  uint32_t flags;
} locum_task;

typedef struct locum_control {
  size_t struct_size;
  void* context;

  void (*progress)(void* context, double fraction);

  int32_t (*cancelled)(void* context);
} locum_control;

#define LOCUM_PLUGIN_ISOLATE 1u

#define LOCUM_PLUGIN_LAST_RESORT 2u

#define LOCUM_PLUGIN_THREAD_SAFE 4u

typedef struct locum_plugin {
  size_t struct_size;
  uint32_t abi_version;
  uint32_t flags;
  const char* name;

  locum_outcome (*create)(const locum_host* host, void** instance, locum_status* status);
  void (*destroy)(void* instance);

  locum_outcome (*list_devices)(void* instance, void (*add)(void* list, const locum_device*),
                                void* list, locum_status* status);

  locum_outcome (*list_variants)(void* instance, int32_t device, const char* kernel,
                                 const char* program, void (*add)(void* list, const locum_variant*),
                                 void* list, locum_status* status);

  locum_outcome (*run)(void* instance, int32_t device, const char* variant, const locum_task* task,
                       const locum_control* control, locum_status* status);

  locum_outcome (*allocate)(void* instance, int32_t device, int64_t size, void** buffer,
                            locum_status* status);
  void (*free)(void* instance, int32_t device, void* buffer);
  locum_outcome (*write)(void* instance, int32_t device, void* buffer, int64_t offset,
                         const void* data, int64_t size, locum_status* status);
  locum_outcome (*read)(void* instance, int32_t device, void* buffer, int64_t offset, void* data,
                        int64_t size, locum_status* status);

  locum_outcome (*list_units)(void (*add)(void* list, const locum_unit*), void* list,
                              locum_status* status);
} locum_plugin;

#define LOCUM_PLUGIN_EXPORT __attribute__((visibility("default")))

LOCUM_PLUGIN_EXPORT const locum_plugin* locum_plugin_entry(uint32_t host_abi_version);

#ifdef __cplusplus
}
#endif

#endif
