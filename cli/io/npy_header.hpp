// The header of a .npy file: magic bytes, a version, and a Python dictionary.
#pragma once

#include <string>
#include <string_view>

#include "io/source.hpp"
#include "locum/array.hpp"

namespace locum::cli {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  DType dtype = DType::f64;  ///< f32 for float16, which is widened.
  bool byte_swapped = false;
  bool fortran_order = false;
  Dims shape;
  std::int64_t element_bytes = 0;  ///< In the file, as is `data_bytes`.
  std::int64_t data_bytes = 0;
};

/// Reads up to the first element. Throws unless the file holds all that the header claims.
NpyHeader read_npy_header(Source& source);

/// The version 1.0 header of a dense array in C order.
std::string format_npy_header(DType dtype, const Dims& shape);

}  // namespace locum::cli
