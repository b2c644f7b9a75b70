// Packs panels of real or complex matrices, whatever their strides.
// Packing is bound by memory, so it is compiled once, for the 16-byte vectors of every processor.
#include "gemm/pack.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "platform/compiler.hpp"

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
void copy_elements(Block block, Index first_row) {
  for (Index p = first_row; p < block.depth; ++p) {
    for (Index j = 0; j < block.columns; ++j) {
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

using Quad = os::FourFloats;
using Pair = os::TwoDoubles;

void store_turned(Pair x, Pair y, std::byte* to, Index pitch) {
  store(Pair{x[0], y[0]}, to);
  store(Pair{x[1], y[1]}, to + pitch);
}

/// Transposes a square of 16 bytes a side.
template <Index Size>
void turn_square(Bytes from, Index step, std::byte* to, Index pitch) {
  if constexpr (Size == 4) {
    const auto w = load<Quad>(from), x = load<Quad>(from + step);
    const auto y = load<Quad>(from + 2 * step), z = load<Quad>(from + 3 * step);
    const auto low = [](Quad u, Quad v) {
      return std::bit_cast<Pair>(Quad{u[0], v[0], u[1], v[1]});
    };
    const auto high = [](Quad u, Quad v) {
      return std::bit_cast<Pair>(Quad{u[2], v[2], u[3], v[3]});
    };
    store_turned(low(w, x), low(y, z), to, pitch);
    store_turned(high(w, x), high(y, z), to + 2 * pitch, pitch);
  } else if constexpr (Size == 8) {
    store_turned(load<Pair>(from), load<Pair>(from + step), to, pitch);
  } else {
    store(load<Pair>(from), to);
  }
}

/// One panel, from columns that are dense. It reads a cache line of each column at a time.
template <Index Size>
void turn_panel(const Block& block) {
  constexpr Index line = 64;
  constexpr Index side = 16 / Size;
  const auto [from, row_step, column_step, depth, columns, pitch, to] = block;
  const Index rows = columns < side ? 0 : depth * Size / line * line / Size;
  for (Index p = 0; p < rows; p += line / Size) {
    for (Index next = 0; next < columns; next += side) {
      const Index j = std::min(next, columns - side);  // The last square may overlap another.
      Bytes source = from + p * Size + j * column_step;
      for (Index i = 0; i < side; ++i) os::prefetch(source + 4 * line + i * column_step);
      for (Index at = 0; at < line; at += 16) {
        turn_square<Size>(source + at, column_step, to + (p + at / Size) * pitch + j * Size, pitch);
      }
    }
  }
  copy_elements<Size>(block, rows);
}

/// Whole panels, from rows that are dense. It reads a few rows at a time, from end to end.
template <Index Pitch>
void copy_panels(const Block& block, Index panels) {
  constexpr Index rows = 4;
  const auto [from, row_step, column_step, depth, columns, pitch, to] = block;
  for (Index first = 0; first < depth; first += rows) {
    for (Index panel = 0; panel < panels; ++panel) {
      for (Index p = first; p < std::min(depth, first + rows); ++p) {
        Bytes source = from + p * row_step + panel * Pitch;
        for (Index at = 0; at < Pitch; at += 64) os::prefetch(source + rows * row_step + at);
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
    case 128: copy_panels<128>(block, panels); return panels;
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
    if (all.row_step == Size) {
      turn_panel<Size>(panel);
    } else {
      copy_elements<Size>(panel, 0);
    }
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
