// The register tiles and dot products of GEMM, compiled for each vector target.
#include "gemm/micro_kernels.hpp"

#include <algorithm>

#include "platform/compiler.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gemm/micro_kernels.cpp"
#include <hwy/foreach_target.h>
// This comes after it.
#include "vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::matmul::HWY_NAMESPACE {
using namespace vectors::HWY_NAMESPACE;

template <class R>
using Tag = hn::ScalableTag<R>;
template <class R>
using Vector = hn::Vec<Tag<R>>;
template <class R>
constexpr Index lanes = hn::MaxLanes(Tag<R>());
// A tile's sums fill three quarters of the registers.
constexpr int tile_vectors = vector_registers >= 32 ? 4 : 2;

template <class R>
HWY_INLINE Vector<R> alternating(R even, R odd) {
  return hn::OddEven(hn::Set(Tag<R>(), odd), hn::Set(Tag<R>(), even));
}

/// `Scale`, for whole vectors of a dense row.
template <class R>
class VectorScale {
 public:
  HWY_INLINE explicit VectorScale(const Scale<R>& scale)
      : scale_(scale),
        alpha_(hn::Set(d, scale.alpha.real())),
        beta_(hn::Set(d, scale.beta.real())),
        reads_(scale.beta != R(0)) {}

  /// Both factors are real.
  HWY_INLINE void put(Vector<R> sum, R* c) const {
    sum = sum * alpha_;
    hn::StoreU(reads_ ? hn::MulAdd(beta_, hn::LoadU(d, c), sum) : sum, d, c);
  }

  HWY_INLINE void put_complex(Vector<R> sum, R* c) const {
    sum = times(scale_.alpha, sum);
    hn::StoreU(reads_ ? sum + times(scale_.beta, hn::LoadU(d, c)) : sum, d, c);
  }

  /// The complex sums, from those of A's real parts and of its imaginary parts.
  HWY_INLINE Vector<R> join(Vector<R> of_re, Vector<R> of_im) const {
    return hn::MulAdd(of_re, alternating<R>(1, scale_.sign_b),
                      swapped(of_im) * alternating(-scale_.sign_a * scale_.sign_b, scale_.sign_a));
  }

 private:
  static HWY_INLINE Vector<R> swapped(Vector<R> pairs) {
    if constexpr (lanes < R >> 1) return hn::Reverse2(d, pairs);
    return pairs;
  }

  static HWY_INLINE Vector<R> times(std::complex<R> factor, Vector<R> pairs) {
    const Vector<R> scaled = pairs * hn::Set(d, factor.real());
    if (factor.imag() == 0) return scaled;
    return hn::MulAdd(swapped(pairs), alternating(-factor.imag(), factor.imag()), scaled);
  }

  static constexpr Tag<R> d{};
  const Scale<R>& scale_;
  Vector<R> alpha_;
  Vector<R> beta_;
  bool reads_;
};

/// Finishes a tile that is ragged or strided, or has a complex factor, from its sums in memory.
template <class R>
HWY_NOINLINE void put_sums(const Scale<R>& scale, const R* sums, Index lines, Index width,
                           const Matrix<R>& c) {
  constexpr Index pitch = tile_vectors * lanes<R>;
  const Tag<R> d;
  const VectorScale<R> vectors(scale);
  const Index whole = c.column == scale.parts && lanes<R> > 1 ? width / lanes<R> * lanes<R> : 0;
  const Index half_step = c.column / scale.parts;
  for (R* row = c.data; lines > 0;
       lines -= scale.parts, sums += scale.parts * pitch, row += c.row) {
    Index j = 0;
    if (scale.parts == 1) {
      for (; j < whole; j += lanes<R>) vectors.put(hn::Load(d, sums + j), row + j);
      const R alpha = scale.alpha.real();
      const R beta = scale.beta.real();
      for (; j < width; ++j) {
        R& element = row[j * half_step];
        element = beta == 0 ? alpha * sums[j] : alpha * sums[j] + beta * element;
      }
      continue;
    }
    const R* of_im = sums + pitch;
    for (; j < whole; j += lanes<R>) {
      vectors.put_complex(vectors.join(hn::Load(d, sums + j), hn::Load(d, of_im + j)), row + j);
    }
    for (; j < width; j += 2) {
      scale.put(sums[j] - scale.sign_a * scale.sign_b * of_im[j + 1],
                scale.sign_b * sums[j + 1] + scale.sign_a * of_im[j], row + j * half_step);
    }
  }
}

/// Sums that stay in registers.
template <class R, int Lines, int Vectors>
class Tile {
 public:
  HWY_INLINE Tile() { HWY_UNROLL(24) for (auto& sum : sums_) sum = hn::Zero(d); }

  HWY_INLINE void add(const R* a, Index odd, Index pair, const R* b) {
    Vector<R> row[Vectors];
    HWY_UNROLL(4) for (int v = 0; v < Vectors; ++v) row[v] = hn::LoadU(d, b + v * lanes<R>);
    HWY_UNROLL(6) for (int i = 0; i < Lines; ++i) {
      const Vector<R> factor = hn::Set(d, a[i / 2 * pair + i % 2 * odd]);
      HWY_UNROLL(4) for (int v = 0; v < Vectors; ++v) {
        sums_[i * Vectors + v] = hn::MulAdd(factor, row[v], sums_[i * Vectors + v]);
      }
    }
  }

  HWY_INLINE void put_real(const VectorScale<R>& scale, R* c, Index row) const {
    HWY_UNROLL(24) for (int t = 0; t < Lines * Vectors; ++t) {
      scale.put(sums_[t], c + t / Vectors * row + t % Vectors * lanes<R>);
    }
  }

  HWY_INLINE void put_complex(const VectorScale<R>& scale, R* c, Index row) const {
    HWY_UNROLL(12) for (int t = 0; t < Lines / 2 * Vectors; ++t) {
      const int of_re = t / Vectors * 2 * Vectors + t % Vectors;
      scale.put(scale.join(sums_[of_re], sums_[of_re + Vectors]),
                c + t / Vectors * row + t % Vectors * lanes<R>);
    }
  }

  HWY_INLINE void spill(R* sums) const {
    HWY_UNROLL(24) for (int t = 0; t < Lines * Vectors; ++t) {
      hn::Store(sums_[t], d, sums + (t / Vectors * tile_vectors + t % Vectors) * lanes<R>);
    }
  }

 private:
  static constexpr Tag<R> d{};
  Vector<R> sums_[Lines * Vectors];
};

template <class R>
constexpr Index line_reals = 64 / sizeof(R);

/// Asks for a tile of C, if there is time for it to come, and for a share of the next strip's A.
template <class R>
HWY_INLINE void prefetch_for_tile(const Strip<R>& strip, const Matrix<R>& c, Index rows,
                                  Index width, const R* next_a) {
  for (Index i = 0; strip.depth >= 64 && i < rows; ++i) {
    for (Index at = width - 1; at >= 0; at -= line_reals<R>) os::prefetch(c.at(i, 0) + at);
  }
  for (Index at = 0; at < strip.ahead; at += line_reals<R>) {
    for (Index i = 0; i < tile_lines; ++i) {
      os::prefetch<2>(next_a + i / 2 * strip.ahead_pair + i % 2 * strip.ahead_odd + at);
    }
  }
}

/// Whether a tile reads four cache lines of B a turn.
template <class R, int Vectors>
constexpr bool is_wide = Vectors >= 4 * line_reals<R> / lanes<R>;

/// B outruns the processor's own prefetching at four cache lines a turn, or across its rows. Those
/// rows may share a set of the level 1 cache, so they are brought only to level 2.
template <class R, int Lines, int Vectors>
HWY_INLINE void prefetch_b(const R* row, bool from_memory) {
  constexpr bool tall = Lines == tile_lines;
  if (tall ? !is_wide<R, Vectors> : !from_memory) return;
  for (Index at = 0; at < Vectors * lanes<R>; at += line_reals<R>) {
    os::prefetch<(tall ? 1 : 2)>(row + (tall ? 24 : 16) * line_reals<R> + at);
  }
}

/// Sums one tile of a deep strip. A burst of prefetches would hold up B's, so each turn asks for a
/// little of the next strip's A. C's rows come one by one near the end, so that B cannot evict
/// them.
template <class R>
HWY_INLINE void add_deep(Tile<R, tile_lines, tile_vectors>& tile, const Strip<R>& strip, const R* b,
                         const Matrix<R>& c, Index column) {
  constexpr Index width = tile_vectors * lanes<R>;
  constexpr Index turn_bytes = tile_lines * sizeof(R);
  const R* a = strip.a;
  const R* const next_a = a + strip.depth * tile_lines;
  const Index share = turn_bytes * width / strip.width + 1;
  const char* ahead = reinterpret_cast<const char*>(next_a) + column / width * strip.depth * share;
  for (Index rows_left = tile_lines / strip.scale->parts;; --rows_left) {
    const R* const end = next_a - rows_left * turns_per_row * tile_lines;
    for (; a != end; a += tile_lines, b += width, ahead += share) {
      os::prefetch<2>(ahead);
      prefetch_b<R, tile_lines, tile_vectors>(b, false);
      tile.add(a, 1, 2, b);
    }
    if (rows_left == 0) return;
    for (Index at = width - 1; at >= 0; at -= line_reals<R>) {
      os::prefetch(c.at(rows_left - 1, 0) + at);
    }
  }
}

template <class R, int Lines, int Vectors, bool Deep = false>
void multiply_strip(const Strip<R>& strip) {
  constexpr Index width = Vectors * lanes<R>;
  const Scale<R>& scale = *strip.scale;
  const bool complex = scale.parts == 2;
  const bool plain = lanes<R> > 1 && strip.width >= width && strip.c.column == scale.parts &&
                     scale.alpha.imag() == 0 && scale.beta.imag() == 0;
  const Index c_panel = width * (complex ? strip.c.column / 2 : strip.c.column);
  const R* b = strip.b;
  const R* next_a = strip.a + tile_lines / 2 * strip.ahead_pair;
  Matrix<R> c = strip.c;
  for (Index j = 0; j < strip.width; j += width, b += strip.b_panel, c.data += c_panel) {
    Tile<R, Lines, Vectors> tile;
    if constexpr (Deep) {
      add_deep(tile, strip, b, c, j);
    } else {
      prefetch_for_tile(strip, c, complex ? Lines / 2 : Lines, width, next_a);
      next_a += strip.ahead;
      const R* a = strip.a;
      const R* row = b;
      for (Index left = strip.depth; left > 0; --left, a += strip.a_step, row += strip.b_step) {
        prefetch_b<R, Lines, Vectors>(row, strip.b_from_memory);
        tile.add(a, strip.a_odd, strip.a_pair, row);
      }
    }
    if (!plain) {
      HWY_ALIGN R sums[tile_lines * tile_vectors * lanes<R>];
      tile.spill(sums);
      put_sums(scale, sums, Lines, std::min(width, strip.width), c);
    } else if (complex) {
      tile.put_complex(VectorScale<R>(scale), c.data, c.row);
    } else {
      tile.put_real(VectorScale<R>(scale), c.data, c.row);
    }
  }
}

template <class R, int Columns>
void multiply_dots(Dots<R>& dots) {
  constexpr int count = dot_rows * Columns;
  const Tag<R> d;
  Vector<R> sums[count];
  HWY_UNROLL(8) for (auto& sum : sums) sum = hn::Zero(d);
  const Index whole = dots.depth / lanes<R> * lanes<R>;
  for (Index p = 0; p < whole; p += lanes<R>) {
    HWY_UNROLL(8) for (int t = 0; t < count; ++t) {
      sums[t] = hn::MulAdd(hn::LoadU(d, dots.rows[t / Columns] + p),
                           hn::LoadU(d, dots.columns[t % Columns] + p), sums[t]);
    }
  }
  HWY_UNROLL(8) for (int t = 0; t < count; ++t) {
    dots.sums[t / Columns][t % Columns] = hn::GetLane(hn::SumOfLanes(d, sums[t]));
  }
  for (Index p = whole; p < dots.depth; ++p) {
    for (int t = 0; t < count; ++t) {
      dots.sums[t / Columns][t % Columns] +=
          dots.rows[t / Columns][p] * dots.columns[t % Columns][p];
    }
  }
}

template <class R, int Lines>
constexpr std::array<void (*)(const Strip<R>&), 4> strips_of_height{
    multiply_strip<R, Lines, 1>, multiply_strip<R, Lines, 2>,
    multiply_strip<R, Lines, std::min(3, tile_vectors)>, multiply_strip<R, Lines, tile_vectors>};

template <class R>
const MicroKernels<R>& kernels_of() {
  static constexpr MicroKernels<R> kernels{
      lanes<R>,
      lanes<R> * tile_vectors,
      {strips_of_height<R, tile_lines>, strips_of_height<R, 4>, strips_of_height<R, 2>,
       strips_of_height<R, 1>},
      multiply_strip<R, tile_lines, tile_vectors, is_wide<R, tile_vectors>>,
      {multiply_dots<R, 1>, multiply_dots<R, 2>}};
  return kernels;
}

}  // namespace locum::cpu::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::matmul {

template <class R>
const MicroKernels<R>& micro_kernels(Target target) {
  constexpr ByTarget<const MicroKernels<R>&()> code = LOCUM_BY_TARGET(kernels_of<R>);
  return code[target]();
}

template const MicroKernels<float>& micro_kernels(Target);
template const MicroKernels<double>& micro_kernels(Target);

}  // namespace locum::cpu::matmul
#endif
