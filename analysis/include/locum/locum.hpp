// All that a host application needs.
#pragma once

#include "locum/anomalies.hpp"
#include "locum/array.hpp"
#include "locum/doctor.hpp"
#include "locum/elementwise.hpp"
#include "locum/error.hpp"
#include "locum/findings.hpp"
#include "locum/gemm.hpp"
#include "locum/launch.hpp"
#include "locum/matrix_profile.hpp"
#include "locum/neighbors.hpp"
#include "locum/reduce.hpp"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"
#include "locum/search.hpp"
#include "locum/stream.hpp"
