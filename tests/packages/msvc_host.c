/* A C program for Microsoft's ABI and linker. It needs no C library, so it builds without the
 * Windows SDK. The status is 0 if OpenCL gave the right sum. */
#include <locum/c_api.h>

__declspec(dllimport) void __stdcall ExitProcess(unsigned status);
int _fltused; /* The C library would define it. */

static const double values[] = {1, 2, 3.5};
static const int64_t length = 3;
static const locum_array x = {sizeof x, values, LOCUM_F64, 1, &length, NULL, NULL};
static locum_runtime_options options;
static locum_array sum;

void start(void) {
  locum_runtime* runtime = NULL;
  locum_result* result = NULL;
  options.struct_size = sizeof options;
  options.backend = "opencl:0";
  sum.struct_size = sizeof sum;
  if (locum_runtime_create(&options, &runtime, NULL) != LOCUM_OK) ExitProcess(1);
  if (locum_reduce(runtime, "sum", &x, NULL, NULL, NULL, NULL, &result) != LOCUM_OK) ExitProcess(2);
  if (locum_result_device(result)[0] != 'o') ExitProcess(3);
  if (locum_result_array(result, "value", &sum, NULL, NULL) != LOCUM_OK) ExitProcess(4);
  /* The runtime is left open: the exit must not wait for it. */
  ExitProcess(*(const double*)sum.data == 6.5 ? 0 : 5);
}
