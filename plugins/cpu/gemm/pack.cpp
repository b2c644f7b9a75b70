// Packing is bound by memory, so it is compiled once, for the 16-byte vectors of every processor.
#include "gemm/pack.hpp"

#include <algorithm>
#include <cstring>

namespace locum::cpu::matmul {
namespace {

using Bytes = const std::byte*;

/// Steps count bytes.
struct Block {
  Bytes from;
  Index row_step;
  Index column_step;
  Index depth;
  Index columns;
  Index pitch;  ///< Bytes across a panel.
  std::byte* to;
};

template <Index Size>
void copy_elements(const Block& block, Index first_row, Index first_column, Index end_column) {
  for (Index p = first_row; p < block.depth; ++p) {
    for (Index j = first_column; j < end_column; ++j) {
      std::memcpy(block.to + p * block.pitch + j * Size,
                  block.from + p * block.row_step + j * block.column_step, Size);
    }
  }
}

template <class Vector>
Vector load(Bytes from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
void store(const Vector& vector, std::byte* to) {
  std::memcpy(to, &vector, sizeof vector);
}

using Quad = float __attribute__((vector_size(16)));
using Pair = double __attribute__((vector_size(16)));

/// Transposes 16 bytes of each of two columns.
template <Index Size>
void turn_two(Bytes from, Index step, std::byte* to, Index pitch) {
  if constexpr (Size == 4) {
    const auto x = load<Quad>(from), y = load<Quad>(from + step);
    const Quad low{x[0], y[0], x[1], y[1]}, high{x[2], y[2], x[3], y[3]};
    const auto first = reinterpret_cast<Pair>(low), second = reinterpret_cast<Pair>(high);
    store(first[0], to);
    store(first[1], to + pitch);
    store(second[0], to + 2 * pitch);
    store(second[1], to + 3 * pitch);
  } else {
    const auto x = load<Pair>(from), y = load<Pair>(from + step);
    store(Pair{x[0], y[0]}, to);
    store(Pair{x[1], y[1]}, to + pitch);
  }
}

/// One panel, from columns that are dense. It reads a cache line of each column at a time.
template <Index Size>
void turn_panel(const Block& block) {
  constexpr Index line = 64;
  const auto [from, row_step, column_step, depth, columns, pitch, to] = block;
  const Index rows = depth * Size / line * line / Size;
  const Index paired = columns / 2 * 2;
  for (Index p = 0; p < rows; p += line / Size) {
    for (Index j = 0; j < paired; j += 2) {
      Bytes source = from + p * Size + j * column_step;
      __builtin_prefetch(source + 4 * line);
      __builtin_prefetch(source + 4 * line + column_step);
      for (Index at = 0; at < line; at += 16) {
        turn_two<Size>(source + at, column_step, to + (p + at / Size) * pitch + j * Size, pitch);
      }
    }
  }
  copy_elements<Size>(block, rows, 0, paired);
  if (paired < columns) copy_elements<Size>(block, 0, paired, columns);
}

/// Whole panels, from rows that are dense. It reads a few rows at a time, from end to end.
template <Index Pitch>
void copy_panels(const Block& block, Index panels) {
  constexpr Index rows = 8;
  const auto [from, row_step, column_step, depth, columns, pitch, to] = block;
  for (Index first = 0; first < depth; first += rows) {
    for (Index panel = 0; panel < panels; ++panel) {
      for (Index p = first; p < std::min(depth, first + rows); ++p) {
        Bytes source = from + p * row_step + panel * Pitch;
        for (Index at = 0; at < Pitch; at += 64) __builtin_prefetch(source + rows * row_step + at);
        std::memcpy(to + (panel * depth + p) * Pitch, source, Pitch);
      }
    }
  }
}

/// Returns how many panels it copied.
Index copy_whole_panels(const Block& block, Index panels) {
  // clang-format off
  switch (block.pitch) {
    case 24: copy_panels<24>(block, panels); return panels;
    case 32: copy_panels<32>(block, panels); return panels;
    case 48: copy_panels<48>(block, panels); return panels;
    case 64: copy_panels<64>(block, panels); return panels;
    case 256: copy_panels<256>(block, panels); return panels;
    default: return 0;
  }
  // clang-format on
}

template <Index Size>
void pack_as(const Block& all) {
  const Index across = all.pitch / Size;
  const Index copied = all.column_step == Size ? copy_whole_panels(all, all.columns / across) : 0;
  for (Index j = copied * across; j < all.columns; j += across) {
    Block panel = all;
    panel.from += j * all.column_step;
    panel.to += j * all.depth * Size;
    panel.columns = std::min(across, all.columns - j);
    if (panel.columns < across) std::memset(panel.to, 0, all.depth * all.pitch);
    if constexpr (Size < 16) {
      if (all.row_step == Size) {
        turn_panel<Size>(panel);
        continue;
      }
    }
    copy_elements<Size>(panel, 0, 0, panel.columns);
  }
}

}  // namespace

template <class R>
void pack(const Matrix<const R>& from, Index depth, Index columns, Index parts, Index panel,
          R* to) {
  constexpr Index size = sizeof(R);
  const Block block{reinterpret_cast<Bytes>(from.data),
                    from.row * size,
                    from.column * size,
                    depth,
                    columns,
                    panel * size,
                    reinterpret_cast<std::byte*>(to)};
  (parts == 1 ? pack_as<size> : pack_as<2 * size>)(block);
}

template void pack(const Matrix<const float>&, Index, Index, Index, Index, float*);
template void pack(const Matrix<const double>&, Index, Index, Index, Index, double*);

}  // namespace locum::cpu::matmul
