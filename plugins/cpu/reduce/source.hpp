// An operand as the folds read it: where it lies if they can, and otherwise through a buffer.
#pragma once

#include "reduce/fusion.hpp"
#include "reduce/turn.hpp"

namespace locum::cpu::reduction {

/// Neighbouring lines that are read side by side are channels. Groups of them follow one another.
struct Strides {
  Index group = 0;
  Index channel = 0;
  Index along = 0;
};

/// Positions `first` to `first + length` of some lines.
struct Tile {
  Index group;
  Index groups;
  Index channel;
  Index channels;
  Index first;
  Index length;
};

class Source {
 public:
  Source() = default;
  /// `channel_axis` is 0 or 1, and the other is that of the groups.
  Source(const locum_operand& operand, const locum_reduce_params& params, int channel_axis,
         std::int32_t stored, Target target);
  Source(Fusion& fusion, int channel_axis, std::int32_t stored);

  std::int32_t dtype() const { return dtype_; }
  bool is_computed() const { return fusion_ != nullptr; }
  const Strides& strides() const { return strides_; }
  bool converts() const { return converts_ || is_computed(); }
  /// Whether all `channels` of one position are followed at the same step by those of the next.
  bool interleaves(Index channels) const {
    return channels == 1 || is_computed() || strides_.along == channels * strides_.channel;
  }

  /// Null if it is computed.
  const std::byte* address(Index group, Index channel, Index position) const;

  /// Whether rows of `lanes` positions, with their channels, can be read where they lie.
  bool lies_in_rows(Index lanes, Index channels) const {
    const Index step = channels == 1 ? strides_.along : strides_.channel;
    return !converts() && step == 1 && (lanes == 1 || interleaves(channels)) &&
           lanes * channels >= widest_vector && scattered_from_ < 0;
  }
  /// Points `to` at those rows, for the tile's first group. Its tail must not be read past its end.
  void point(const Tile& tile, Index lanes, Leaf::Operand& to) const {
    const std::byte* first = data_ + offset(tile.group, tile.channel, tile.first) * bytes_;
    to.rows = first;
    to.tail = first + (tile.length & -lanes) * strides_.along * bytes_;
    to.stride = lanes * strides_.along * bytes_;
    to.apart = !interleaves(tile.channels);
    to.window = to.apart ? 0 : window_;
  }
  /// Like `point`, for the two arrays of an expression that `Code::distance_leaf` can fold where
  /// they lie. Returns false for any other source.
  bool point_at_distance(const Tile& tile, Index lanes, std::array<Leaf::Operand, 2>& to) const;
  /// Like `point`, but for any source, and the tail may be overrun.
  /// `buffer` has room for the group and a row more.
  void fetch(const Tile& tile, Index lanes, std::byte* buffer, Leaf::Operand& to) const;
  /// Copies the tile's first group to `buffer`, position by position, in the type that folds read.
  void copy(const Tile& tile, std::byte* buffer) const {
    if (is_computed()) return compute(tile, buffer);
    scattered_from_ < 0 ? gather(tile, buffer) : gather_scattered(tile, buffer);
  }

 private:
  using Convert = void(const std::byte* from, Index stride, std::byte* to, Index count);

  Index offset(Index group, Index channel, Index position) const {
    return group * strides_.group + channel * strides_.channel + position * strides_.along;
  }
  void compute(const Tile& tile, std::byte* buffer) const;
  void gather(const Tile& tile, std::byte* buffer) const;
  void gather_scattered(const Tile& tile, std::byte* buffer) const;

  const locum_operand* operand_ = nullptr;
  Fusion* fusion_ = nullptr;
  int channel_axis_ = 0;
  std::int32_t dtype_ = 0;
  const std::byte* data_ = nullptr;
  Index bytes_ = 0;  ///< Of an element.
  Index stored_bytes_ = 0;
  Strides strides_;
  Index scattered_from_ = -1;  ///< Where the line starts, if it runs through every axis.
  Index window_ = 0;
  bool converts_ = false;
  Convert* convert_ = nullptr;
  Turn* turn_ = nullptr;
};

}  // namespace locum::cpu::reduction
