// OpenCL from one library of the system's, which LOCUM_OPENCL_LIBRARY names at build time.
#include <dlfcn.h>

#include <stdexcept>

#include "platform/opencl_drivers.hpp"

namespace locum::os {
namespace {

// Apple's frameworks are not files but parts of a shared cache, so only dlopen can find them.
void* open_opencl_library() { return dlopen(LOCUM_OPENCL_LIBRARY, RTLD_LAZY | RTLD_LOCAL); }

}  // namespace

OpenClDrivers find_opencl_drivers(const void*) {
  return {.found = {{"OpenCL", LOCUM_OPENCL_LIBRARY, {}}}, .searched = {}, .advice = {}};
}

void* load_opencl_driver(const OpenClDriver&) {
  if (open_opencl_library() == nullptr) throw std::runtime_error(dlerror());
  return nullptr;
}

void* opencl_library_function(const char* name) {
  static void* const library = open_opencl_library();
  return library == nullptr ? nullptr : dlsym(library, name);
}

}  // namespace locum::os
