// The screen's variant for NVIDIA's f16 matrix units.
#pragma once

#include "matrix_profile/screen_pass.hpp"

namespace locum::opencl {

plugin::Variant screen_in_halves(const Facts& facts);
void run_pass_in_halves(Launcher& device, ScreenPass pass);

}  // namespace locum::opencl
