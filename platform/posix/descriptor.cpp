// Closes descriptors.
#include "platform/descriptor.hpp"

#include <unistd.h>

namespace locum::os {

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

}  // namespace locum::os
