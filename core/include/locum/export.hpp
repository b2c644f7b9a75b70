// Marks what liblocum exports.
#pragma once

#include "locum/visibility.h"

#define LOCUM_API LOCUM_VISIBLE
