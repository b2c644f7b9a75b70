/* Khronos's C++ bindings ask for Apple's header, which is deprecated and lacks the extensions. */
#include <CL/opencl.h>
