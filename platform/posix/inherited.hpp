// What streams.cpp and output_files.cpp share: descriptors that the program was started with.
#pragma once

#include "platform/descriptor.hpp"

namespace locum::os {

/// A copy of descriptor `number`. Throws `std::system_error` unless the program was started with
/// it, open for the purpose. Reopening its file instead would lose the position of a shell's `>>`.
Descriptor share_inherited(int number, bool for_writing);

}  // namespace locum::os
