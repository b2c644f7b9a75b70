// Chooses the blocks of a product, packs its operands, and runs the micro-kernels over them.
#include "gemm/multiplier.hpp"

#include "gemm/pack.hpp"
#include "gemm/workspace.hpp"

namespace locum::cpu::matmul {
namespace {

constexpr Index kib = 1024;
constexpr Index slab_lines = 2048;
constexpr Index slab_bytes = 8 * kib * kib;  // For the level 3 cache.
constexpr Index line_bytes = 3 * kib;        // In a layer, so that a tile of A fits level 1.

/// The size of equal parts of `total`, each a multiple of `unit` and about `most` at most.
Index even_part(Index total, Index most, Index unit) {
  return total <= most ? total : round_up(divide_up(total, divide_up(total, most)), unit);
}

/// Too few columns to fill a vector, so it is better to vectorise along the depth.
template <class R>
bool is_narrow(const MicroKernels<R>& kernels, Index columns, const Product<R>& product) {
  const Index parts = product.scale.parts;
  return (columns == 1 || 2 * columns * parts <= kernels.lanes) &&
         product.k * parts >= 4 * kernels.lanes;
}

template <class R>
bool takes_dots(const MicroKernels<R>& kernels, const Product<R>& product) {
  return is_narrow(kernels, product.n, product) && product.a.column == product.scale.parts;
}

template <class R>
void read_in_place(Strip<R>& strip, const Matrix<const R>& a, Index parts) {
  strip.a_odd = parts == 2 ? 1 : a.row;
  strip.a_pair = parts == 2 ? a.row : 2 * a.row;
  strip.a_step = a.column;
}

template <class R>
void look_ahead(Strip<R>& strip, bool packed, Index parts) {
  strip.ahead = divide_up(strip.depth * strip.b_panel, strip.width);
  strip.ahead_odd = packed || parts == 2 ? strip.depth : strip.a_odd;
  strip.ahead_pair = packed ? 2 * strip.depth : strip.a_pair;
}

/// Short rows are done in the widest vectors that they fill, which spares packing them.
template <class R>
const MicroKernels<R>& kernels_for(Target target, const Product<R>& product) {
  const MicroKernels<R>& widest = micro_kernels<R>(target);
  const bool halves =
      has_half_width_after(target) && 2 * product.n * product.scale.parts <= widest.lanes;
  return halves && !takes_dots(widest, product) ? kernels_for(Target(target + 1), product) : widest;
}

}  // namespace

template <class R>
bool Multiplier<R>::prefers_transpose(const MicroKernels<R>& kernels, const Product<R>& product) {
  const Index parts = product.scale.parts;
  if (product.n < product.m) {
    return is_narrow(kernels, product.n, product) && product.a.column != parts;
  }
  return product.m < product.n && is_narrow(kernels, product.m, product) && product.b.row == parts;
}

template <class R>
Multiplier<R>::Multiplier(const Call& call, const Product<R>& like, Index threads)
    : call_(call),
      kernels_(kernels_for(call.target, like)),
      threads_(threads),
      parts_(like.scale.parts),
      tile_rows_(tile_lines / parts_),
      dots_(takes_dots(kernels_, like)) {
  choose_layers(like);
  choose_blocks(like);
  constexpr Index cache_line = 64 / sizeof(R);
  const Index across = dots_      ? like.n * parts_ * parts_
                       : packs_b_ ? round_up(block_columns_ * parts_, kernels_.panel)
                                  : kernels_.panel;
  block_room_ = round_up(across * layer_depth_, cache_line);
  if (packs_a_) {
    slab_room_ = round_up(round_up(slab_rows_, tile_rows_) * parts_ * slab_depth_, cache_line);
  }
}

template <class R>
void Multiplier<R>::choose_layers(const Product<R>& like) {
  constexpr Index size = sizeof(R);
  const Index lines = like.m * parts_;
  const Index width = like.n * parts_;
  const auto is_small = [&](const Matrix<const R>& it, Index rows, Index columns) {
    return (rows * std::abs(it.row) + columns * std::abs(it.column)) * size <= 33 * kib;
  };
  const bool small_a = is_small(like.a, like.m, like.k);
  const bool dense_a = like.a.column == parts_;
  const bool dense_b = like.b.column == parts_;
  // B streams well as it lies if it is small, or if its rows are short and few tiles read it.
  const bool handy_b =
      is_small(like.b, like.k, like.n) || (std::abs(like.b.row) * size <= 512 && lines <= 64);
  packs_a_ = !dots_ && !small_a && width > (dense_a ? 1024 : 32);
  packs_b_ = !dense_b || (!handy_b && lines > 8);
  b_from_memory_ = !packs_b_ && !handy_b;

  // Where the time goes on reading an operand across its rows, a layer has only as many of them as
  // the processor's prefetching can follow.
  Index depth = line_bytes / size;
  if (dense_b && !handy_b && lines <= 48) depth = packs_b_ || like.c.column != parts_ ? 64 : 8;
  if (!packs_a_ && !small_a && !dense_a && std::abs(like.a.column) * size > 512) {
    depth = std::min<Index>(depth, 32);
  }
  if (dots_) depth = (like.n == 1 ? 64 : 4) * kib / size / parts_;
  layer_depth_ = even_part(like.k, depth, 8);

  slab_rows_ = even_part(like.m, packs_a_ ? slab_lines / parts_ : like.m, tile_rows_);
  const Index layers = slab_bytes / size / (std::min(lines, slab_lines) * layer_depth_);
  slab_depth_ = std::min(like.k, std::max<Index>(1, layers) * layer_depth_);
}

// Each thread's last block is cut across, so that none waits long for another. Each piece packs B
// again, which only tall blocks repay.
template <class R>
Index Multiplier<R>::pieces_of_last(Index blocks, Index rows) const {
  return packs_a_ && threads_ > 1 && blocks >= 2 * threads_ && rows * parts_ >= 512 ? 4 : 1;
}

// Tries each number of rows of blocks, with columns enough to give the threads equal shares.
template <class R>
void Multiplier<R>::choose_blocks(const Product<R>& like) {
  const Index panel = kernels_.panel / parts_;
  const auto cached = static_cast<Index>(level2_bytes() / sizeof(R)) / 2;
  const Index widest =
      std::max(panel, cached / std::max<Index>(layer_depth_, 32) / parts_ / panel * panel);
  block_rows_ = even_part(slab_rows_, slab_lines / parts_, 2 * tile_rows_);
  block_columns_ = even_part(like.n, widest, panel);
  if (threads_ == 1) return;

  const Index fewest_down = divide_up(slab_rows_, block_rows_);
  const Index fewest_across = divide_up(like.n, block_columns_);
  double least_time = 0;
  for (Index down = fewest_down; down < fewest_down + 2 * threads_; ++down) {
    const Index across = divide_up(round_up(down * fewest_across, threads_), down);
    const Index rows = round_up(divide_up(slab_rows_, down), tile_rows_);
    const Index columns = dots_ ? like.n : round_up(divide_up(like.n, across), panel);
    const Index blocks = divide_up(slab_rows_, rows) * divide_up(like.n, columns);
    const Index pieces = pieces_of_last(blocks, rows);
    // Fetching its operands costs a block about 12 more rows and 4 more columns. Threads seldom
    // keep in step, so some wait for part of a piece at the end.
    const double time = static_cast<double>((rows * parts_ + 12) * (columns * parts_ + 4)) *
                        (static_cast<double>(divide_up(blocks * pieces, threads_)) + 0.2) /
                        static_cast<double>(pieces);
    if (least_time > 0 && time >= least_time) continue;
    least_time = time;
    block_rows_ = rows;
    block_columns_ = columns;
  }
}

template <class R>
void Multiplier<R>::run(const Product<R>& product, R* room) const {
  if (!packs_a_ && product.k <= layer_depth_ && product.m <= block_rows_ &&
      product.n <= block_columns_) {
    return dots_ ? run_dots(product, room) : run_tiles(product, nullptr, room);
  }
  for (Index i = 0; i < product.m; i += slab_rows_) {
    Scale<R> scale = product.scale;
    for (Index p = 0; p < product.k; p += slab_depth_, scale.beta = 1) {
      call_.control.throw_if_cancelled();
      run_slab(
          {std::min(slab_rows_, product.m - i), product.n, std::min(slab_depth_, product.k - p),
           product.a.from(i, p), product.b.from(p, 0), product.c.from(i, 0), scale},
          room);
    }
  }
}

// Layer follows layer, and in each, tile follows tile.
template <class R>
void Multiplier<R>::pack_slab(const Product<R>& slab, R* to) const {
  const Index rows = round_up(std::min(divide_up(slab.m, threads_), Index{192}), tile_rows_);
  const Index down = divide_up(slab.m, rows);
  const Index padded = round_up(slab.m, tile_rows_);
  share_out(call_, down * divide_up(slab.k, layer_depth_), threads_, [&](Index item, Index) {
    const Index i = item % down * rows;
    const Index p = item / down * layer_depth_;
    const Index depth = std::min(layer_depth_, slab.k - p);
    pack(slab.a.from(i, p).transposed(), depth, std::min(rows, slab.m - i), parts_, tile_lines,
         to + (p * padded + i * depth) * parts_);
  });
}

template <class R>
void Multiplier<R>::run_slab(const Product<R>& slab, R* room) const {
  if (packs_a_) pack_slab(slab, room);
  const Index across = divide_up(slab.n, block_columns_);
  const Index blocks = across * divide_up(slab.m, block_rows_);
  const Index pieces = pieces_of_last(blocks, block_rows_);
  const Index uncut = pieces == 1 ? blocks : blocks - threads_;
  share_out(call_, uncut + (blocks - uncut) * pieces, threads_, [&](Index item, Index worker) {
    const Index piece = std::max<Index>(0, item - uncut);
    const Index block = item - piece + piece / pieces;
    const Index top = block / across * block_rows_;
    const Index height = std::min(block_rows_, slab.m - top);
    const Index rows = item < uncut ? height : round_up(divide_up(height, pieces), tile_rows_);
    const Index down = piece % pieces * rows;
    if (down >= height) return;
    run_block(slab, top + down, std::min(rows, height - down), block % across * block_columns_,
              room, worker);
  });
}

template <class R>
void Multiplier<R>::run_block(const Product<R>& slab, Index i, Index rows, Index j, R* room,
                              Index worker) const {
  const Index padded = round_up(slab.m, tile_rows_);
  R* own_room = room + slab_room_ + worker * block_room_;
  Product<R> layer = slab;
  layer.m = rows;
  layer.n = std::min(block_columns_, slab.n - j);
  layer.c = slab.c.from(i, j);
  for (Index p = 0; p < slab.k; p += layer_depth_, layer.scale.beta = 1) {
    layer.k = std::min(layer_depth_, slab.k - p);
    layer.a = slab.a.from(i, p);
    layer.b = slab.b.from(p, j);
    if (dots_) {
      run_dots(layer, own_room);
    } else {
      run_tiles(layer, packs_a_ ? room + (p * padded + i * layer.k) * parts_ : nullptr, own_room);
    }
  }
}

template <class R>
void Multiplier<R>::run_tiles(const Product<R>& layer, const R* packed_a, R* room) const {
  const auto& [m, n, k, a, b, c, scale] = layer;
  const Index shift = parts_ - 1;  // From reals to elements.
  const Index panel = kernels_.panel;
  const Index rest = (n * parts_) & (panel - 1);
  const Index whole = n * parts_ - rest;
  const Index rest_vectors = rest == 0 ? 0 : divide_up(rest, kernels_.lanes);
  const Index whole_columns = whole >> shift;

  Strip<R> wide{packed_a, 1, 2, tile_lines, b.data, b.row, panel, k, whole, c, &scale};
  if (packed_a == nullptr) read_in_place(wide, a, parts_);
  Strip<R> edge = wide;
  edge.width = rest;
  wide.b_from_memory = b_from_memory_;
  if (k >= 64 && whole >= 4 * panel && (packed_a != nullptr || a.column == parts_)) {
    look_ahead(wide, packed_a != nullptr, parts_);
  }
  edge.b = b.at(0, whole_columns);
  if (packs_b_ && whole > 0) {
    pack(b, k, whole_columns, parts_, panel, room);
    wide.b = room;
    wide.b_step = panel;
    wide.b_panel = panel * k;
    room += whole * k;
  }
  if (rest > 0 && (packs_b_ || rest != rest_vectors * kernels_.lanes)) {
    edge.b_step = round_up(rest_vectors * kernels_.lanes, parts_);
    edge.b = room;
    pack(b.from(0, whole_columns), k, n - whole_columns, parts_, edge.b_step, room);
  }

  const bool deep = packed_a != nullptr && packs_b_ && k >= least_deep;
  for (Index line = 0, kind = 0, tile = 0; line < m * parts_; line += kernels_.heights[kind]) {
    while (kernels_.heights[kind] > m * parts_ - line) ++kind;
    if (line >= tile + tile_lines) tile = line;
    const Index i = line >> shift;
    wide.a = edge.a = packed_a != nullptr ? packed_a + tile * k + (line - tile) : a.at(i, 0);
    wide.c.data = c.at(i, 0);
    edge.c.data = c.at(i, whole_columns);
    const auto multiply = deep && kind == 0 ? kernels_.deep_strip : kernels_.strip[kind].back();
    if (whole > 0) multiply(wide);
    if (rest > 0) kernels_.strip[kind][rest_vectors - 1](edge);
  }
}

// A complex column becomes two real ones, which give the real and the imaginary part of a sum.
template <class R>
void Multiplier<R>::run_dots(const Product<R>& layer, R* room) const {
  const auto& [m, n, k, a, b, c, scale] = layer;
  const Index depth = k * parts_;
  const bool in_place = parts_ == 1 && b.row == 1;
  for (Index j = 0; j < n && !in_place; ++j) {
    R* column = room + j * parts_ * depth;
    for (Index p = 0; p < k && parts_ == 1; ++p) column[p] = *b.at(p, j);
    for (Index p = 0; p < k && parts_ == 2; ++p) {
      const R re = b.at(p, j)[0];
      const R im = b.at(p, j)[1] * scale.sign_b;
      column[2 * p] = re;
      column[2 * p + 1] = -im * scale.sign_a;
      column[depth + 2 * p] = im;
      column[depth + 2 * p + 1] = re * scale.sign_a;
    }
  }
  const Matrix<const R> columns = in_place ? b : Matrix<const R>{room, 1, depth};

  Dots<R> dots{{}, {}, depth, {}};
  for (Index i = 0; i < m; i += dot_rows) {
    for (Index r = 0; r < dot_rows; ++r) dots.rows[r] = a.at(std::min(i + r, m - 1), 0);
    for (Index j = 0; j < n * parts_; j += 2) {
      const Index last = std::min<Index>(1, n * parts_ - j - 1);
      dots.columns = {columns.at(0, j), columns.at(0, j + last)};
      kernels_.dots[last](dots);
      for (Index r = 0; r < std::min(dot_rows, m - i); ++r) {
        scale.put(dots.sums[r][0], dots.sums[r][1], c.at(i + r, j >> (parts_ - 1)));
        if (parts_ == 1 && last == 1) scale.put(dots.sums[r][1], 0, c.at(i + r, j + 1));
      }
    }
  }
}

template class Multiplier<float>;
template class Multiplier<double>;

}  // namespace locum::cpu::matmul
