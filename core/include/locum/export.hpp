// Marks what liblocum exports.
#pragma once

#include "locum/visibility.h"

#ifdef LOCUM_BUILDING_LIBRARY
#define LOCUM_API LOCUM_VISIBLE
#else
#define LOCUM_API LOCUM_IMPORTED
#endif
