// Turns a tile's states into results, or into the words that the host joins.
#include "reduce/results.hpp"

#include <cmath>

#include "reduce/overflow.hpp"

namespace locum::cpu::reduction {
namespace {

/// Lines of a tile that are evenly spaced in the states, the operand and the output.
template <class T>
struct Run {
  using Whole = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

  T word(int which, Index i) const { return states.word<T>(which)[i * state_step]; }
  Index whole(Index i) const { return states.word<Whole>(LOCUM_REDUCE_WHOLE)[i * state_step]; }

  /// Sets one part of each result, of `parts`.
  template <class Out, class Function>
  void fill(const Function& result, Index part = 0, Index parts = 1) const {
    Out* to = reinterpret_cast<Out*>(out) + part;
    for (Index i = 0; i < count; ++i) to[i * out_step * parts] = static_cast<Out>(result(i));
  }

  /// Sets each result to its state's word, quickly if both are dense.
  template <class Word, class Out>
  void copy(int which) const {
    const Word* __restrict from = states.word<Word>(which);
    if (state_step != 1 || out_step != 1)
      return fill<Out>([&](Index i) { return from[i * state_step]; });
    std::copy_n(from, count, reinterpret_cast<Out*>(out));
  }

  Index count;
  States states;
  Index state_step;
  const std::byte* x;  ///< The start of the first line.
  Index x_step;
  std::byte* out;
  Index out_step;
};

bool is_extreme(const Plan& plan) {
  return plan.params.operation >= LOCUM_REDUCE_MIN && plan.params.operation <= LOCUM_REDUCE_ARGMAX;
}

bool works_in_single(const Plan& plan) {
  return plan.params.work_type == LOCUM_F32 || plan.params.work_type == LOCUM_C64;
}

/// The element that an extreme's key stands for, in its low bytes. A zero is +0.
template <class Key>
Key element_of(const Plan& plan, Key key) {
  using Limits = std::numeric_limits<Key>;
  const std::int32_t type = plan.sources[0].dtype();
  const std::int32_t operation = plan.params.operation;
  const bool largest = operation == LOCUM_REDUCE_MAX || operation == LOCUM_REDUCE_ARGMAX;
  if (is_integer(type)) {
    const bool is_unsigned = type == LOCUM_U32 || type == LOCUM_U64;
    return key ^ (largest ? -1 : 0) ^ (is_unsigned ? Limits::min() : 0);
  }
  if (key == Limits::min() || key == Limits::max()) return Limits::max();  // Which is a NaN.
  return std::abs(key) | (key != 0 && (key < 0) != largest ? Limits::min() : 0);
}

// A key has lost the sign of a zero and the payload of a NaN, so the element is read again if it is
// in memory.
template <class Element, class T>
void copy_winners(const Plan& plan, const Run<T>& run) {
  if (plan.sources[0].is_computed()) {
    const auto* keys = run.states.template word<typename Run<T>::Whole>(LOCUM_REDUCE_VALUE);
    return run.template fill<Element>(
        [&](Index i) { return element_of(plan, keys[i * run.state_step]); });
  }
  const Index along = plan.sources[0].strides().along;
  for (Index i = 0; i < run.count; ++i) {
    std::memcpy(run.out + i * run.out_step * Index{sizeof(Element)},
                run.x + (i * run.x_step + run.whole(i) * along) * Index{sizeof(Element)},
                sizeof(Element));
  }
}

template <class T>
void finish_extremes(const Plan& plan, const Run<T>& run) {
  using Whole = typename Run<T>::Whole;
  if (plan.params.operation >= LOCUM_REDUCE_ARGMIN) {
    const Whole* keys = run.states.template word<Whole>(LOCUM_REDUCE_VALUE);
    if (plan.params.skip_nan == 0)
      return run.template copy<Whole, std::int64_t>(LOCUM_REDUCE_WHOLE);
    return run.template fill<std::int64_t>([&](Index i) {
      return keys[i * run.state_step] == std::numeric_limits<Whole>::max() ? -1 : run.whole(i);
    });
  }
  const Index bytes = size_of(plan.params.work_type);
  if (bytes == 1) copy_winners<std::uint8_t>(plan, run);
  if (bytes == 2) copy_winners<std::uint16_t>(plan, run);
  if (bytes == 4) copy_winners<std::uint32_t>(plan, run);
  if (bytes == 8) copy_winners<std::uint64_t>(plan, run);
}

template <class T>
void finish_part(const Plan& plan, const Run<T>& run, Index part, Index parts) {
  const int word = part == 0 ? LOCUM_REDUCE_VALUE : LOCUM_REDUCE_VALUE_IMAG;
  if (plan.params.operation == LOCUM_REDUCE_PROD) {
    const auto product = [&](Index i) {
      return std::ldexp(run.word(word, i),
                        static_cast<int>(std::clamp<Index>(run.whole(i), -9999, 9999)));
    };
    return works_in_single(plan) ? run.template fill<float>(product, part, parts)
                                 : run.template fill<double>(product, part, parts);
  }
  if (plan.params.operation != LOCUM_REDUCE_MEAN) {
    if (parts == 1) return run.template copy<T, T>(word);
    return run.template fill<T>([&](Index i) { return run.word(word, i); }, part, parts);
  }
  const bool skip = plan.params.skip_nan != 0;
  const auto mean = [&](Index i) {
    return run.word(word, i) / static_cast<double>(skip ? run.whole(i) : plan.length);
  };
  run.template fill<T>(mean, part, parts);
}

template <class T>
void finish(const Plan& plan, const Run<T>& run) {
  const locum_reduce_params& params = plan.params;
  if (is_extreme(plan)) return finish_extremes(plan, run);
  if (is_integer(params.work_type)) {
    return run.template copy<std::int64_t, std::int64_t>(LOCUM_REDUCE_VALUE);
  }
  if (params.operation == LOCUM_REDUCE_VAR) {
    return run.template fill<T>([&](Index i) {
      const auto freedom = static_cast<double>(std::max<Index>(run.whole(i) - params.ddof, 0));
      const double variance = run.word(LOCUM_REDUCE_SQUARES, i) / freedom;
      return plan.takes_root ? std::sqrt(variance) : variance;
    });
  }
  if (params.operation == LOCUM_REDUCE_NORM) {
    return run.template fill<T>([&](Index i) {
      return run.word(LOCUM_REDUCE_VALUE, i) * std::sqrt(run.word(LOCUM_REDUCE_SQUARES, i));
    });
  }
  const Index parts = is_complex(params.work_type) ? 2 : 1;
  for (Index part = 0; part < parts; ++part) finish_part(plan, run, part, parts);
}

/// `line` is a tile of one line. Words that the fold does not use are copied too.
template <class T>
void save_state(const Plan& plan, const Tile& line, States state, std::uint64_t* words) {
  const bool narrows = sizeof(T) == 8 && works_in_single(plan);
  const Index whole = plan.sums() && plan.params.skip_nan == 0
                          ? line.length
                          : *state.word<typename Run<T>::Whole>(LOCUM_REDUCE_WHOLE);
  words[LOCUM_REDUCE_WHOLE] = static_cast<std::uint64_t>(whole);
  for (int word = LOCUM_REDUCE_WHOLE + 1; word < LOCUM_REDUCE_WORDS; ++word) {
    const auto narrow = narrows ? static_cast<float>(*state.word<T>(word)) : 0;
    std::memcpy(words + word, narrows ? static_cast<const void*>(&narrow) : state.word<T>(word),
                narrows ? sizeof narrow : sizeof(T));
  }
  if (!is_extreme(plan)) return;
  const Source& x = plan.sources[0];
  const auto computed = element_of(plan, *state.word<typename Run<T>::Whole>(LOCUM_REDUCE_VALUE));
  std::memcpy(words + LOCUM_REDUCE_VALUE,
              x.is_computed() ? static_cast<const void*>(&computed)
                              : x.address(line.group, line.channel, line.first + whole),
              static_cast<std::size_t>(size_of(x.dtype())));
}

/// Folds again the lines whose states are not finite. `line_of(i)` is a tile of one line.
template <class T, class LineOf>
void redo_overflows(const Plan& plan, const Run<T>& run, Index out_bytes, const LineOf& line_of) {
  const bool pair = plan.sums() && is_complex(plan.params.work_type);
  const int first = plan.sums() ? LOCUM_REDUCE_VALUE : LOCUM_REDUCE_SQUARES;
  const int second = pair ? LOCUM_REDUCE_VALUE_IMAG : first;
  for (Index i = 0; i < run.count; ++i) {
    if (std::isfinite(run.word(first, i)) && std::isfinite(run.word(second, i))) continue;
    refold_scaled(plan, line_of(i), run.out + i * run.out_step * out_bytes);
  }
}

template <class T>
void write_as(const Plan& plan, const Tile& tile, States states, bool overflowed,
              const locum_operand& out) {
  const Strides strides{out.strides[1 - plan.channel_axis], out.strides[plan.channel_axis]};
  const Source& x = plan.sources[0];
  const bool across = tile.channels > 1;
  const Index piece = plan.params.span == 0 ? 0 : tile.first / plan.params.span;
  for (Index g = 0; g < (across ? tile.groups : 1); ++g) {
    const Index offset = out.offset + (tile.group + g) * strides.group +
                         tile.channel * strides.channel + piece * LOCUM_REDUCE_WORDS;
    const Run<T> run{across ? tile.channels : tile.groups,
                     states.after(g * plan.group_pitch * Index{sizeof(T)}),
                     across ? 1 : plan.group_pitch,
                     x.address(tile.group + g, tile.channel, 0),
                     across ? x.strides().channel : x.strides().group,
                     static_cast<std::byte*>(out.buffer) + offset * size_of(out.dtype),
                     across ? strides.channel : strides.group};
    const auto line_of = [&](Index i) {
      return Tile{tile.group + (across ? g : i),
                  1,
                  tile.channel + (across ? i : 0),
                  1,
                  tile.first,
                  tile.length};
    };
    if (plan.params.span == 0) finish(plan, run);
    for (Index i = 0; plan.params.span != 0 && i < run.count; ++i) {
      save_state<T>(plan, line_of(i), run.states.after(i * run.state_step * Index{sizeof(T)}),
                    reinterpret_cast<std::uint64_t*>(run.out) + i * run.out_step);
    }
    if (overflowed) redo_overflows(plan, run, size_of(out.dtype), line_of);
  }
}

}  // namespace

void write_results(const Plan& plan, const Tile& tile, States states, bool overflowed,
                   const locum_operand& out) {
  (plan.code.lane_bytes == 4 ? write_as<float> : write_as<double>)(plan, tile, states, overflowed,
                                                                   out);
}

}  // namespace locum::cpu::reduction
