/* Loads the C library, uses its threads, and unloads it, many times over. */
#include <dlfcn.h>
#include <locum/c_api.h>

#define FUNCTION(name) ((__typeof__(name)*)dlsym(library, #name))

int main(int argc, char** argv) {
  static double values[4000];
  const int64_t length = 4000;
  for (int i = 0; i < length; ++i) values[i] = i * i % 101;
  const locum_array series = {sizeof series, values, LOCUM_F64, 1, &length, NULL, NULL};
  const locum_profile_options options = {.struct_size = sizeof options, .window = 16};

  for (int round = 0; round < 30; ++round) {
    void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    locum_runtime* runtime = NULL;
    if (library == NULL || FUNCTION(locum_runtime_create)(NULL, &runtime, NULL) != LOCUM_OK ||
        FUNCTION(locum_matrix_profile)(runtime, &series, NULL, &options, NULL, NULL) != LOCUM_OK) {
      return 1;
    }
    FUNCTION(locum_runtime_free)(runtime);
    if (dlclose(library) != 0) return 1;
  }
  return 0;
}
