// GEMM's variants on a device, and their tile sizes.
#pragma once

#include <vector>

#include "tuning.hpp"

namespace locum::opencl::matmul {

struct Type {
  bool f64;
  std::int64_t parts;  ///< Reals in an element.
};

/// All in reals, so a complex tile has half the rows and half the columns.
struct Tiles {
  std::int64_t a_lines;     ///< A work-group's rows,
  std::int64_t b_lines;     ///< its columns,
  std::int64_t depth;       ///< and the depth that it holds in local memory.
  std::int64_t down;        ///< A work-item's rows,
  std::int64_t across;      ///< and its columns.
  std::int64_t stages = 2;  ///< Tiles in local memory at once. Only matrix units can use more.

  std::int64_t items() const { return a_lines / down * (b_lines / across); }
};

struct Shape {
  std::string_view name;
  std::int64_t items;  ///< In a group of the direct kernel, which also serves thin products.
  double efficiency;   ///< Its speed, as a share of `Facts::speed`.
  /// Best first, and each with fewer items than the last. A built kernel may allow fewer items than
  /// its device does, and then a later one is used. Empty if the direct kernel does everything.
  std::vector<Tiles> tiles{};
  bool matrix_units = false;
};

/// Best first. `sizes`, if any, are the fields of the tiles to prefer.
std::vector<Shape> shapes_for(const Facts& facts, Type type, const Sizes& sizes = {});

/// For `Variant::shapes`.
std::string tiles_to_try(const Facts& facts, Type type, const Shape& shape);

}  // namespace locum::opencl::matmul
