#include "reduce/source.hpp"

#include <complex>

namespace locum::cpu::reduction {
namespace {

template <class T>
constexpr bool is_pair = !std::is_arithmetic_v<T>;

template <class From, class To>
void convert(const std::byte* bytes, Index stride, std::byte* into, Index count) {
  const auto* __restrict from = reinterpret_cast<const From*>(bytes);
  auto* __restrict to = reinterpret_cast<To*>(into);
  const auto converted = [](From value) {
    if constexpr (is_pair<To> && !is_pair<From>) {
      return To(static_cast<typename To::value_type>(value));
    } else {
      return static_cast<To>(value);
    }
  };
  if (stride == 1 && !is_pair<To>) {
    for (Index i = 0; i < count; ++i) to[i] = converted(from[i]);
  } else {
    for (Index i = 0; i < count; ++i) to[i] = converted(from[i * stride]);
  }
}

using Convert = decltype(convert<float, float>);

/// Null for the conversions that lose something, which no task asks for.
template <class From, class To>
constexpr Convert* widening() {
  constexpr bool single = std::is_same_v<To, float> || std::is_same_v<To, std::complex<float>>;
  constexpr bool fits_single =
      sizeof(From) <= 2 || std::is_same_v<From, float> || std::is_same_v<From, std::complex<float>>;
  if constexpr ((is_pair<From> && !is_pair<To>) || sizeof(From) > sizeof(To) ||
                (std::is_integral_v<To> && !std::is_integral_v<From>) || (single && !fits_single)) {
    return nullptr;
  } else {
    return convert<From, To>;
  }
}

/// In the order of the dtypes.
template <class To>
constexpr std::array<Convert*, 12> conversions_to{widening<std::int8_t, To>(),
                                                  widening<std::int16_t, To>(),
                                                  widening<std::int32_t, To>(),
                                                  widening<std::int64_t, To>(),
                                                  widening<std::uint8_t, To>(),
                                                  widening<std::uint16_t, To>(),
                                                  widening<std::uint32_t, To>(),
                                                  widening<std::uint64_t, To>(),
                                                  widening<float, To>(),
                                                  widening<double, To>(),
                                                  widening<std::complex<float>, To>(),
                                                  widening<std::complex<double>, To>()};

Convert* conversion(std::int32_t from, std::int32_t to) {
  const auto& choices = to == LOCUM_I32   ? conversions_to<std::int32_t>
                        : to == LOCUM_I64 ? conversions_to<std::int64_t>
                        : to == LOCUM_F32 ? conversions_to<float>
                        : to == LOCUM_F64 ? conversions_to<double>
                        : to == LOCUM_C64 ? conversions_to<std::complex<float>>
                                          : conversions_to<std::complex<double>>;
  Convert* chosen = choices.at(static_cast<std::size_t>(from));
  if (chosen == nullptr) throw plugin::Failure(LOCUM_BAD_ARGUMENT, "the work type is too narrow");
  return chosen;
}

constexpr Index cache_line = 64;
constexpr Index nearest_prefetch = 2048;

/// Converting is quick, and so would otherwise wait for memory.
void prefetch_after(const std::byte* run, Index bytes) {
  if (bytes <= 0 || bytes > 8 * nearest_prefetch) return;
  const std::byte* next = run + std::max(bytes, nearest_prefetch);
  for (Index byte = 0; byte < bytes; byte += cache_line) __builtin_prefetch(next + byte);
}

}  // namespace

Source::Source(const locum_operand& operand, const locum_reduce_params& params, int channel_axis,
               std::int32_t stored)
    : operand_(&operand),
      bytes_(size_of(operand.dtype)),
      stored_bytes_(size_of(stored)),
      convert_(conversion(operand.dtype, stored)) {
  data_ = static_cast<const std::byte*>(operand.buffer) + operand.offset * bytes_;
  converts_ = operand.dtype != stored && !(is_integer(stored) && bytes_ == stored_bytes_);
  if (params.count != 0) {
    scattered_from_ = params.first;
    strides_.along = operand.strides[operand.rank - 1];
  } else {
    strides_ = {operand.strides[1 - channel_axis], operand.strides[channel_axis],
                operand.strides[2]};
  }
}

const std::byte* Source::address(Index group, Index channel, Index position) const {
  if (scattered_from_ < 0) {
    return data_ +
           (group * strides_.group + channel * strides_.channel + position * strides_.along) *
               bytes_;
  }
  Index offset = 0;
  Index index = scattered_from_ + position;
  for (int axis = operand_->rank; axis-- > 0; index /= operand_->shape[axis]) {
    offset += index % operand_->shape[axis] * operand_->strides[axis];
  }
  return data_ + offset * bytes_;
}

Leaf::Operand Source::in_place(const std::byte* first, Index stride, const Tile& tile, Index lanes,
                               std::byte* buffer) const {
  const Index rest = tile.length & (lanes - 1);
  if (rest > 0) {
    std::memcpy(buffer, first + (tile.length - rest) * tile.channels * bytes_,
                static_cast<std::size_t>(rest * tile.channels * bytes_));
  }
  const Index ahead = lanes > 1 ? LOCUM_REDUCE_DEPTH * stride : tile.length * stride;
  return {first, stride, buffer, std::abs(ahead) < nearest_prefetch ? nearest_prefetch : ahead};
}

Leaf::Operand Source::rows(const Tile& tile, Index lanes, std::byte* buffer) const {
  if (scattered_from_ >= 0) return scattered_rows(tile, buffer);
  const std::byte* first = address(tile.group, tile.channel, tile.first);
  const bool one_run = interleaves(tile.channels);
  const Index step = tile.channels == 1 ? strides_.along : strides_.channel;
  if (!converts_ && step == 1 && (one_run || lanes == 1) && tile.length > 0 &&
      lanes * tile.channels >= widest_vector) {
    return in_place(first, lanes * strides_.along * bytes_, tile, lanes, buffer);
  }
  const Index position_bytes = tile.channels * stored_bytes_;
  if (one_run) {
    prefetch_after(first, tile.length * strides_.along * bytes_);
    convert_(first, step, buffer, tile.length * tile.channels);
  } else {
    if (strides_.along < step) prefetch_after(first, tile.channels * step * bytes_);
    for (Index k = 0; k < tile.length; ++k) {
      convert_(first + k * strides_.along * bytes_, step, buffer + k * position_bytes,
               tile.channels);
    }
  }
  return {buffer, lanes * position_bytes, buffer + (tile.length & -lanes) * position_bytes, 0};
}

Leaf::Operand Source::scattered_rows(const Tile& tile, std::byte* buffer) const {
  constexpr Index lanes = LOCUM_REDUCE_LANES;
  const Index run_length = operand_->shape[operand_->rank - 1];
  Index left_in_run = run_length - (scattered_from_ + tile.first) % run_length;
  if (!converts_ && strides_.along == 1 && left_in_run >= tile.length) {
    return in_place(address(0, 0, tile.first), lanes * bytes_, tile, lanes, buffer);
  }
  // Runs may be short, so the axis before the last is stepped through without dividing.
  const Index runs_in_plane = operand_->shape[operand_->rank - 2];
  const Index run_step = operand_->strides[operand_->rank - 2] * bytes_;
  Index left_in_plane = runs_in_plane - (scattered_from_ + tile.first) / run_length % runs_in_plane;
  const std::byte* run = address(0, 0, tile.first + left_in_run - run_length);
  for (Index done = 0;;) {
    const Index count = std::min(left_in_run, tile.length - done);
    convert_(run + (run_length - left_in_run) * strides_.along * bytes_, strides_.along,
             buffer + done * stored_bytes_, count);
    done += count;
    if (done == tile.length) break;
    left_in_run = run_length;
    run = --left_in_plane > 0 ? run + run_step : address(0, 0, tile.first + done);
    if (left_in_plane == 0) left_in_plane = runs_in_plane;
  }
  return {buffer, lanes * stored_bytes_, buffer + (tile.length & -lanes) * stored_bytes_, 0};
}

}  // namespace locum::cpu::reduction
