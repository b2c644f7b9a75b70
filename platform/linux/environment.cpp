// Linux's environment, and its custom for caches.
#include <sys/auxv.h>
#include <unistd.h>

#include "platform/posix/extensions.hpp"

namespace locum::os {

bool is_privileged() { return getauxval(AT_SECURE) != 0; }

char** environment_block() { return environ; }

const char* cache_folder_in_home() { return ".cache"; }

}  // namespace locum::os
