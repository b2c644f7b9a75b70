// The picture that `locum profile --plot` draws.
#pragma once

#include "io/series_results.hpp"

namespace locum::cli {

std::string as_svg(const ProfileResults& results);

}  // namespace locum::cli
