// Converts and gathers the elements of an operand that cannot be read in place.
#include "reduce/source.hpp"

#include <complex>
#include <limits>

#include "known_processors.hpp"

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
    // Rolled up, its speed depends on where the linker happens to put it.
#pragma GCC unroll 4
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

/// Prefetching far ahead pays only if the elements go on that far.
Index prefetch_window(const locum_operand& operand) {
  constexpr Index far = 65536;
  Index run = std::numeric_limits<Index>::max();
  for (int axis = 0; axis < operand.rank; ++axis) {
    if (operand.shape[axis] > 1) run = std::min(run, std::abs(operand.strides[axis]));
  }
  if (run == 0 || run > cache_line / size_of(operand.dtype)) return 0;
  for (int pass = 0; pass < operand.rank; ++pass) {
    for (int axis = 0; axis < operand.rank; ++axis) {
      if (operand.strides[axis] == run) run *= operand.shape[axis];
    }
  }
  const Index bytes = run * size_of(operand.dtype);
  return bytes >= 16 * far && processor_traits().gains_from_streams ? far
         : bytes >= 4 * near_window                                 ? near_window
                                                                    : 0;
}

}  // namespace

Source::Source(const locum_operand& operand, const locum_reduce_params& params, int channel_axis,
               std::int32_t stored, Target target)
    : operand_(&operand),
      dtype_(operand.dtype),
      bytes_(size_of(operand.dtype)),
      stored_bytes_(size_of(stored)),
      window_(prefetch_window(operand)),
      convert_(conversion(operand.dtype, stored)) {
  data_ = static_cast<const std::byte*>(operand.buffer) + operand.offset * bytes_;
  converts_ = operand.dtype != stored && !(is_integer(stored) && bytes_ == stored_bytes_);
  if (!converts_ && bytes_ == 4) turn_ = turn_for(target);
  if (params.count != 0) {
    scattered_from_ = params.first;
    strides_.along = operand.strides[operand.rank - 1];
  } else {
    strides_ = {operand.strides[1 - channel_axis], operand.strides[channel_axis],
                operand.strides[2]};
  }
}

Source::Source(Fusion& fusion, int channel_axis, std::int32_t stored)
    : fusion_(&fusion),
      channel_axis_(channel_axis),
      dtype_(fusion.dtype()),
      bytes_(size_of(dtype_)),
      stored_bytes_(size_of(stored)),
      converts_(dtype_ != stored),
      convert_(conversion(dtype_, stored)) {}

const std::byte* Source::address(Index group, Index channel, Index position) const {
  if (is_computed()) return nullptr;
  if (scattered_from_ < 0) return data_ + offset(group, channel, position) * bytes_;
  Index elements = 0;
  Index index = scattered_from_ + position;
  for (int axis = operand_->rank; axis-- > 0; index /= operand_->shape[axis]) {
    elements += index % operand_->shape[axis] * operand_->strides[axis];
  }
  return data_ + elements * bytes_;
}

void Source::fetch(const Tile& tile, Index lanes, std::byte* buffer, Leaf::Operand& to) const {
  const Index position_bytes = tile.channels * stored_bytes_;
  if (lies_in_rows(lanes, tile.channels) && tile.length > 0) {
    point(tile, lanes, to);
    if (const Index rest = tile.length & (lanes - 1); rest > 0) {
      std::memcpy(buffer, to.tail, static_cast<std::size_t>(rest * position_bytes));
      to.tail = buffer;
    }
    return;
  }
  const Index count = tile.length * tile.channels;
  const std::byte* rows = buffer;
  // Whole rows of one block can be folded where they were computed.
  if (is_computed() && !converts_ && (tile.length & (lanes - 1)) == 0 && count > 0 &&
      count <= fusion_->block() && lanes * tile.channels >= widest_vector) {
    rows = fusion_->evaluate(
        fusion_->select(channel_axis_, tile.group, tile.channel, tile.channels, tile.first), count);
  } else {
    copy(tile, buffer);
  }
  to = {rows, rows + (tile.length & -lanes) * position_bytes, lanes * position_bytes};
}

// Passes over planes leave memory idle for half the time, so this commonest of expressions has
// none.
bool Source::point_at_distance(const Tile& tile, Index lanes,
                               std::array<Leaf::Operand, 2>& to) const {
  if (!is_computed() || converts_ || lanes * tile.channels < widest_vector) return false;
  const auto [a, b] = fusion_->differing_runs(
      fusion_->select(channel_axis_, tile.group, tile.channel, tile.channels, tile.first),
      tile.length * tile.channels);
  if (a == nullptr || b == nullptr) return false;
  const Index stride = lanes * tile.channels * bytes_;
  to = {Leaf::Operand{a, a, stride}, Leaf::Operand{b, b, stride}};
  return true;
}

void Source::compute(const Tile& tile, std::byte* buffer) const {
  const Index first =
      fusion_->select(channel_axis_, tile.group, tile.channel, tile.channels, tile.first);
  for (Index done = 0, total = tile.length * tile.channels; done < total;) {
    const Index count = std::min(total - done, fusion_->block());
    convert_(fusion_->evaluate(first + done, count), 1, buffer + done * stored_bytes_, count);
    done += count;
  }
}

void Source::gather(const Tile& tile, std::byte* buffer) const {
  const std::byte* first = address(tile.group, tile.channel, tile.first);
  const Index step = tile.channels == 1 ? strides_.along : strides_.channel;
  if (interleaves(tile.channels)) {
    const Index count = tile.length * tile.channels;
    if (window_ != 0 && step * bytes_ <= cache_line)
      prefetch_run(first, count * step * bytes_, window_);
    return convert_(first, step, buffer, count);
  }
  // Short lines, one after another, are turned side by side.
  const Index share = tile.channels * bytes_;
  const bool turned = strides_.along == 1 && step == operand_->shape[2];
  const Index done = turned && turn_ != nullptr && tile.length > 1
                         ? turn_(first, step, tile.length, tile.channels, buffer)
                         : 0;
  for (Index k = 0; k < tile.length && done < tile.channels; ++k) {
    if (turned && window_ != 0 && done == 0)
      prefetch_run(first + (step + tile.first + k) * share, share, window_);
    convert_(first + (done * step + k * strides_.along) * bytes_, step,
             buffer + (k * tile.channels + done) * stored_bytes_, tile.channels - done);
  }
}

void Source::gather_scattered(const Tile& tile, std::byte* buffer) const {
  const Index run_length = operand_->shape[operand_->rank - 1];
  Index left_in_run = run_length - (scattered_from_ + tile.first) % run_length;
  // Runs may be short, so the axis before the last is stepped through without dividing.
  const Index runs_in_plane = operand_->shape[operand_->rank - 2];
  const Index run_step = operand_->strides[operand_->rank - 2] * bytes_;
  Index left_in_plane = runs_in_plane - (scattered_from_ + tile.first) / run_length % runs_in_plane;
  const std::byte* run = address(0, 0, tile.first + left_in_run - run_length);
  for (Index done = 0;;) {
    const Index count = std::min(left_in_run, tile.length - done);
    const std::byte* first = run + (run_length - left_in_run) * strides_.along * bytes_;
    if (window_ != 0 && strides_.along == 1) prefetch_run(first, count * bytes_, window_);
    convert_(first, strides_.along, buffer + done * stored_bytes_, count);
    done += count;
    if (done == tile.length) break;
    left_in_run = run_length;
    run = --left_in_plane > 0 ? run + run_step : address(0, 0, tile.first + done);
    if (left_in_plane == 0) left_in_plane = runs_in_plane;
  }
}

}  // namespace locum::cpu::reduction
