// Each command's flags and function. main.cpp fills in the flags.
#pragma once

#include "context.hpp"
#include "profile_flags.hpp"

namespace locum::cli {

ExitStatus list_devices(Context& context, bool json);
ExitStatus examine_devices(Context& context, bool json);

}  // namespace locum::cli
