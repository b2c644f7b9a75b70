// GEMM's tables of tile sizes, and which of them fit a device.
#include "gemm/shapes.hpp"

#include <bit>
#include <optional>

#include "platform/environment.hpp"

namespace locum::opencl::matmul {
namespace {

struct TilesByType {
  Tiles f32;
  Tiles f64;
};

// `locum tune` finds these. The first that applies and fits is used.
constexpr TuningRow<TilesByType> plain_tiles[] = {
    {"nvidia", {{128, 128, 16, 8, 8}, {128, 128, 8, 8, 8}}},
    {"llvmpipe", {{16, 16, 4, 4, 4}, {16, 16, 2, 4, 4}}},  // Its kernels get 32 items at most.
    {"oclgrind", {{16, 16, 4, 4, 8}, {16, 16, 4, 4, 8}}},
    {"gpu", {{128, 128, 8, 8, 8}, {64, 64, 8, 4, 4}}},
    {"cpu", {{16, 16, 4, 4, 4}, {16, 16, 2, 4, 4}}},
};
constexpr TuningRow<TilesByType> matrix_unit_tiles[] = {
    {"nvidia/9", {{64, 128, 16, 8, 8, 3}, {128, 64, 8, 8, 8, 3}}},
};
// For when those are too large for the device, or for the built kernel: 128 items down to 4.
constexpr TilesByType smaller_tiles[] = {
    {{128, 64, 8, 8, 8}, {64, 64, 8, 4, 8}}, {{64, 64, 8, 8, 8}, {64, 64, 8, 8, 8}},
    {{64, 32, 8, 8, 8}, {32, 32, 8, 4, 8}},  {{32, 32, 8, 8, 8}, {32, 32, 8, 8, 8}},
    {{16, 16, 4, 4, 8}, {16, 16, 4, 4, 8}},  {{8, 8, 4, 4, 4}, {8, 8, 4, 4, 4}},
};

/// Whether the kernel can be built with these tiles, and the device has room for them.
bool fits(const Tiles& tiles, const Facts& facts, Type type, bool matrix_units) {
  const auto [a_lines, b_lines, depth, down, across, stages] = tiles;
  for (const std::int64_t size : {a_lines, b_lines, depth, down, across}) {
    if (size < 2 || size > 256 || !std::has_single_bit(static_cast<std::uint64_t>(size)))
      return false;
  }
  const std::int64_t lanes = type.f64 ? 2 : 4;
  const std::int64_t items = tiles.items();
  const auto [fewer, more] = std::minmax(a_lines, b_lines);
  // Each item makes a whole number of loads, and together they cover a row of a tile either way.
  const bool in_warps = across >= 4 && a_lines >= 8 * down && b_lines >= 4 * across;
  const bool copiable =
      depth >= 8 && items >= 64 && items <= 4 * fewer && items * type.parts >= more;
  const bool readable =
      items * lanes <= fewer * depth && items * lanes >= std::max(more, depth * type.parts);
  const bool buildable = matrix_units
                             ? in_warps && copiable && stages >= 2 && stages <= 8
                             : std::min({down, across, depth}) >= lanes && readable && stages == 2;
  return buildable && items <= facts.group_limit &&
         stages * depth * (a_lines + b_lines + 2 * lanes) * (16 / lanes) <= facts.local_bytes;
}

Tiles tiles_of(const Sizes& sizes) {
  const auto size = [&](std::size_t i, std::int64_t or_else = 0) {
    return i < sizes.size() ? sizes[i] : or_else;
  };
  return {size(0), size(1), size(2), size(3), size(4), size(5, 2)};
}

/// From LOCUM_GEMM_TILES, which holds a variant's name and the sizes in order: "tuned:64,64,8,4,4".
std::optional<Tiles> asked_for(std::string_view variant) {
  const char* setting = os::variable("LOCUM_GEMM_TILES");
  const std::string_view text = setting == nullptr ? "" : setting;
  if (!text.starts_with(variant)) return std::nullopt;
  return tiles_of(sizes_in(text));
}

std::vector<Tiles> tiles_for(const Facts& facts, Type type, std::string_view variant,
                             const Sizes& sizes) {
  const bool matrix_units = variant == "mma";
  std::vector<Tiles> chosen;
  const auto consider = [&](const Tiles& tiles) {
    const bool smaller = chosen.empty() || tiles.items() < chosen.back().items();
    if (smaller && fits(tiles, facts, type, matrix_units)) chosen.push_back(tiles);
  };
  const auto consider_all = [&](const auto& rows) {
    for (const TilesByType& row : rows) consider(type.f64 ? row.f64 : row.f32);
  };
  if (const auto asked = asked_for(variant)) {
    consider(*asked);
    return chosen;
  }
  if (!sizes.empty()) consider(tiles_of(sizes));
  if (matrix_units) consider_all(tunings_in(matrix_unit_tiles, facts));
  consider_all(tunings_in(plain_tiles, facts));
  consider_all(smaller_tiles);
  return chosen;
}

}  // namespace

std::vector<Shape> shapes_for(const Facts& facts, Type type, const Sizes& sizes) {
  const std::int64_t items = std::min<std::int64_t>(facts.is_cpu() ? 8 : 64, facts.group_limit);
  std::vector<Shape> shapes;
  if (facts.matrix_units) {
    if (const auto tiles = tiles_for(facts, type, "mma", sizes); !tiles.empty()) {
      shapes.push_back({"mma", items, type.f64 ? 2.0 : 1.0, tiles, true});
    }
  }
  if (facts.group_limit > 1) {
    if (const auto tiles = tiles_for(facts, type, "tuned", sizes); !tiles.empty()) {
      shapes.push_back({"tuned", items, 1, tiles});
    }
    shapes.push_back({"portable", items, facts.is_cpu() ? 1 : 0.2});
  }
  shapes.push_back({"single", 1, facts.is_cpu() ? 1 : 0.01});
  return shapes;
}

// The proofs reach past a tile of 128 lines, and no further.
std::string tiles_to_try(const Facts& facts, Type type, const Shape& shape) {
  if (shape.tiles.empty() || asked_for(shape.name)) return {};
  const auto [a_lines, b_lines, depth, down, across, stages] = shape.tiles.front();
  const Sizes lines{16, 32, 64, 128};
  const Sizes own = shape.matrix_units ? Sizes{4, 8, 16} : Sizes{2, 4, 8, 16};
  const std::int64_t most_sums = type.f64 || shape.matrix_units ? 64 : 128;  // For the registers.
  return shapes_to_try(
      {a_lines, b_lines, depth, down, across, stages},
      {lines, lines, {2, 4, 8, 16, 32}, own, own, shape.matrix_units ? Sizes{2, 3, 4} : Sizes{2}},
      [&](const Sizes& sizes) {
        const Tiles tiles = tiles_of(sizes);
        return tiles.down * tiles.across <= most_sums &&
               fits(tiles, facts, type, shape.matrix_units);
      });
}

}  // namespace locum::opencl::matmul
