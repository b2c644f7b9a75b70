// What interrupts.cpp tells streams.cpp.
#pragma once

namespace locum::os {

/// Whether Ctrl-C has been pressed since `stop_on_interrupt`.
bool was_interrupted();

}  // namespace locum::os
