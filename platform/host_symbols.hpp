// Functions and variables that the program, or a library that it has loaded, may or may not define.
//
// Declare one as `extern "C" LOCUM_OPTIONAL`. `LOCUM_ADDRESS_IF_DEFINED(name)` is then its address,
// or null. Except with ELF, a program must export its own definition.
#pragma once

#include "platform/library.hpp"

#ifdef __ELF__
// A weak reference also makes the linker export the program's definition.
#define LOCUM_OPTIONAL __attribute__((weak, visibility("default")))
#define LOCUM_ADDRESS_IF_DEFINED(name) (&(name))
#else
#define LOCUM_OPTIONAL
#define LOCUM_ADDRESS_IF_DEFINED(name) \
  reinterpret_cast<decltype(&(name))>(::locum::os::find_loaded_symbol(#name))
#endif
