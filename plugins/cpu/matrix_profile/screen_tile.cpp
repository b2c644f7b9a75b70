// Screens one tile. A diagonal of a run of rows goes on to each next step only if it may still
// improve a row: the product of the cores' coefficients, the cores' correlation, and its cells.
#include <hwy/aligned_allocator.h>

#include "matrix_profile/screen.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix_profile/screen_tile.cpp"
#include <hwy/foreach_target.h>
// These come after it.
#include "matrix_profile/screen_cores-inl.hpp"
#include "matrix_profile/screen_run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace locum::cpu::mp::HWY_NAMESPACE {

void describe_each_run(Screen& screen, Range runs) {
  RunInHand hand(screen);
  for (std::int64_t index = runs.begin; index < runs.end; ++index) {
    Core& core = screen.runs[index].core;
    const std::int64_t first = screen.runs[index].first;
    float* coefficients = &screen.coefficients[index * screen.depth()];
    describe_cores(hn::CappedTag<float, 1>(), screen,
                   screen.rows.samples[0] + first + screen.run - 1,
                   {&core.centre, &core.inverse, &core.doubt, {coefficients, 1}});
    for (std::int64_t i = first; i < std::min(first + screen.run, screen.rows.count); ++i) {
      screen.ceilings[i] = screen.gap_to_beat(i);
    }
    hand.load(index);
    screen.runs[index].limit = hand.limit();
  }
}

void measure_each_likeliest(Screen& screen, Range rows) {
  for (std::int64_t i = rows.begin; i < rows.end; ++i) {
    measure_cell(screen, i, Screen::unpacked(screen.likeliest[i]));
  }
}

/// A private copy of some columns. Index c stands for the core that starts at sample `first_ + c`
/// of the task, and for the run of windows that ends with the one that starts there.
class ScreenTile {
  using D = hn::ScalableTag<float>;
  using V = hn::Vec<D>;
  static constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(D()));
  /// The sums of this many runs by this many vectors fill the registers.
  static constexpr std::int64_t tall = spare_runs;
  static constexpr std::int64_t wide = vector_registers >= 32 ? 4 : 2;
  static constexpr std::int64_t abreast = 4;
  static constexpr std::int64_t panel = wide * lanes;

 public:
  ScreenTile(Screen& screen, Range cores)
      : hand_(screen),
        screen_(screen),
        first_(cores.begin),
        size_((cores.size() + panel - 1) / panel * panel),
        samples_(size_ + screen.run + screen.window + lanes),
        means_(size_ + screen.run + lanes),
        inverses_(means_.size(), std::numeric_limits<float>::quiet_NaN()),
        core_centres_(size_),
        core_inverses_(size_),
        core_doubts_(size_),
        panels_(hwy::AllocateAligned<float>(size_ * (screen.depth() + 1))),
        row_core_(hwy::AllocateAligned<float>(screen.window + lanes)),
        survivors_(tall * (size_ + lanes)),
        core_sums_(size_ + abreast),
        passed_(size_) {
    if (!panels_ || !row_core_) throw std::bad_alloc();
    std::fill_n(row_core_.get(), screen.window + lanes, 0.0F);
    copy_columns();
    describe_columns();
  }

  void screen_runs(std::int64_t first) {
    screen_.control.throw_if_cancelled();
    const std::int64_t run = screen_.run;
    const std::int64_t lowest =
        screen_.runs[first].first + run - 1 + screen_.diagonals.begin - first_;
    const std::int64_t past = screen_.runs[first + tall].first + screen_.diagonals.end - first_;
    const Range cores{std::max<std::int64_t>(lowest, 0) / panel * panel, std::min(past, size_)};
    std::int32_t* ends[tall];
    rule_out(first, cores, ends);
    for (std::int64_t r = 0; r < tall; ++r) {
      if (ends[r] > survivors_of(r)) examine(first + r, {survivors_of(r), ends[r]});
    }
  }

  /// A shorter run would not stop those that pass only for want of coefficients, so they do not
  /// count.
  void count_survivors(std::int64_t first) {
    std::int32_t* ends[tall];
    rule_out(first, {0, size_}, ends);
    for (std::int64_t r = 0; r < tall; ++r) {
      if (ends[r] == survivors_of(r)) continue;
      screen_.runs[first + r].survivors +=
          std::ssize(compare_cores(first + r, {survivors_of(r), ends[r]}));
    }
  }

 private:
  struct Passed {
    std::int32_t core;
    float sum;
    float bound;
  };

  std::int32_t* survivors_of(std::int64_t r) { return &survivors_[r * (size_ + lanes)]; }
  /// A core's doubt. Its coefficients follow, `panel` apart.
  float* described(std::int64_t c) const {
    return &panels_[c / panel * panel * (screen_.depth() + 1) + c % panel];
  }

  /// Places past either end of the task stay absent.
  void copy_columns() {
    const Screen::Side& columns = screen_.columns;
    const std::int64_t start = first_ - (screen_.run - 1);
    const auto copy = [&](const float* from, std::int64_t count, std::vector<float>& to) {
      const std::int64_t begin = std::max<std::int64_t>(start, 0);
      std::copy(from + begin, from + std::min(count, start + std::ssize(to)), &to[begin - start]);
    };
    copy(columns.samples[0], columns.count + screen_.window - 1, samples_);
    copy(columns.windows[LOCUM_MP_SCREEN_MEAN], columns.count, means_);
    copy(columns.windows[LOCUM_MP_SCREEN_INVERSE], columns.count, inverses_);
  }

  void describe_columns() {
    const std::int64_t run = screen_.run;
    for (std::int64_t c = 0; c < size_; c += lanes) {
      describe_cores(
          D(), screen_, &samples_[c + run - 1],
          {&core_centres_[c], &core_inverses_[c], &core_doubts_[c], {described(c) + panel, panel}});
    }
    const float margin = Words::margin(screen_.depth());
    std::int64_t present = -1;
    for (std::int64_t j = 0; j < size_ + run - 1; ++j) {
      if (inverses_[j] > 0) present = j;
      const std::int64_t c = j - (run - 1);
      if (c < 0) continue;
      *described(c) = Words::doubt((c > present ? Screen::unused : core_doubts_[c]) + margin);
    }
  }

  /// Lists, for each of `tall` runs, the cores that pass its limit.
  void rule_out(std::int64_t first, Range cores, std::int32_t* (&ends)[tall]) {
    constexpr bool may_have_vnni = HWY_TARGET == HWY_AVX3;
    if (may_have_vnni && has_vnni()) return rule_out_with<may_have_vnni>(first, cores, ends);
    rule_out_with<false>(first, cores, ends);
  }

  /// The hot loop.
  template <bool Vnni>
  void rule_out_with(std::int64_t first, Range cores, std::int32_t* (&ends)[tall]) {
    const Words::D d;
    using Sum = hn::Vec<Words::D>;
    const std::int64_t depth = screen_.depth();
    const float* HWY_RESTRICT ours = &screen_.coefficients[first * depth];
    hn::TFromD<Words::D> limits[tall];
    for (std::int64_t r = 0; r < tall; ++r) {
      ends[r] = survivors_of(r);
      limits[r] = Words::limit(load_shared(screen_.runs[first + r].limit));
    }
    if (*std::ranges::min_element(limits) == Words::limit(Screen::shut)) return;
    for (std::int64_t c = cores.begin; c < cores.end; c += panel) {
      const float* HWY_RESTRICT theirs = &panels_[c * (depth + 1)];
      const auto their_words = [&](std::int64_t v) HWY_ATTR {
        return hn::BitCast(d, hn::Load(D(), theirs + v * lanes));
      };
      Sum sums[tall][wide];
      unrolled<tall * wide>([&](auto n)
                                HWY_ATTR { sums[n / wide][n % wide] = their_words(n % wide); });
      for (std::int64_t t = 0; t < Words::count(depth); ++t) {
        theirs += panel;
        unrolled<tall * wide>([&](auto n) HWY_ATTR {
          Sum& sum = sums[n / wide][n % wide];
          const Sum word = hn::BitCast(d, hn::Set(D(), ours[n / wide * depth + t]));
          sum = Words::multiply_add<Vnni>(word, their_words(n % wide), sum);
        });
      }
      unrolled<tall>([&](auto r) HWY_ATTR {
        const Sum limit = hn::Set(d, limits[r]);
        Sum highest = sums[r][0];
        unrolled<wide - 1>([&](auto v) HWY_ATTR { highest = hn::Max(highest, sums[r][v + 1]); });
        if (HWY_LIKELY(hn::AllFalse(d, highest > limit))) return;
        unrolled<wide>([&](auto v) HWY_ATTR {
          const hn::RebindToSigned<D> whole;
          const auto passes = hn::RebindMask(whole, sums[r][v] > limit);
          const auto start = hn::Set(whole, static_cast<std::int32_t>(c + v * lanes));
          hn::StoreU(hn::Compress(start + hn::Iota(whole, 0), passes), whole, ends[r]);
          ends[r] += hn::CountTrue(whole, passes);
        });
      });
    }
  }

  /// Constant indices keep the sums in registers, whatever the compiler's limits on unrolling.
  template <std::int64_t Count, class Body>
  static HWY_INLINE void unrolled(const Body& body) {
    if constexpr (Count > 0) {
      unrolled<Count - 1>(body);
      body(std::integral_constant<std::int64_t, Count - 1>());
    }
  }

  /// Stores the sum of each vector's lanes.
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
  static HWY_INLINE void store_totals(const V (&sums)[abreast], float* to) {
    const auto merged = [](V x, V y) HWY_ATTR {
      return hn::InterleaveLower(D(), x, y) + hn::InterleaveUpper(D(), x, y);
    };
    store_folded(D(), merged(merged(sums[0], sums[2]), merged(sums[1], sums[3])), to);
  }

  template <class Tag>
  static HWY_INLINE void store_folded(Tag d, hn::Vec<Tag> values, float* to) {
    if constexpr (hn::MaxLanes(Tag()) > abreast) {
      const hn::Half<Tag> half;
      store_folded(half, hn::LowerHalf(half, values) + hn::UpperHalf(half, values), to);
    } else {
      hn::StoreU(values, d, to);
    }
  }
#else
  static HWY_INLINE void store_totals(const V (&sums)[abreast], float* to) {
    unrolled<abreast>([&](auto n) HWY_ATTR { to[n] = hn::GetLane(hn::SumOfLanes(D(), sums[n])); });
  }
#endif

  /// Puts the sums of the products of the run's core with these cores in `core_sums_`.
  HWY_INLINE void sum_cores(std::span<const std::int32_t> cores) {
    const D d;
    const float* HWY_RESTRICT ours = row_core_.get();
    const float* samples = &samples_[screen_.run - 1];
    const std::int64_t length = screen_.core_length();
    for (std::size_t k = 0; k < cores.size(); k += abreast) {
      const float* theirs[abreast];
      V centres[abreast];
      V sums[abreast];
      unrolled<abreast>([&](auto n) HWY_ATTR {
        const std::int32_t c = cores[std::min<std::size_t>(k + n, cores.size() - 1)];
        theirs[n] = samples + c;
        centres[n] = hn::Set(d, core_centres_[c]);
        sums[n] = hn::Zero(d);
      });
      for (std::int64_t t = 0; t < length; t += lanes) {
        const V x = hn::Load(d, ours + t);
        unrolled<abreast>([&](auto n) HWY_ATTR {
          sums[n] = hn::MulAdd(x, hn::LoadU(d, theirs[n] + t) - centres[n], sums[n]);
        });
      }
      store_totals(sums, &core_sums_[k]);
    }
  }

  /// Keeps, in `passed_`, those whose cores correlate well enough.
  std::span<Passed> compare_cores(std::int64_t index, std::span<const std::int32_t> survivors) {
    const Core core = screen_.runs[index].core;
    const float limit = load_shared(screen_.runs[index].limit);
    const std::int64_t start = screen_.runs[index].first + screen_.run - 1;
    const float* from = screen_.rows.samples[0] + start;
    std::transform(from, from + screen_.core_length(), row_core_.get(),
                   [centre = core.centre](float sample) { return sample - centre; });
    const auto on_or_after = [&](std::int64_t diagonal) {
      const std::int64_t c = start + diagonal - first_;
      if (c <= 0) return survivors.begin();
      return c >= size_ ? survivors.end() : std::ranges::lower_bound(survivors, c, std::less<>());
    };
    survivors = {on_or_after(screen_.diagonals.begin), on_or_after(screen_.diagonals.end)};
    sum_cores(survivors);
    std::size_t count = 0;
    for (std::size_t k = 0; k < survivors.size(); ++k) {
      const std::int32_t c = survivors[k];
      const float bound = core_sums_[k] * core.inverse * core_inverses_[c] + core_doubts_[c];
      passed_[count] = {c, core_sums_[k], bound};
      count += bound > limit ? 1 : 0;
    }
    return std::span(passed_).first(count);
  }

  void examine(std::int64_t index, std::span<const std::int32_t> survivors) {
    const std::span<Passed> passed = compare_cores(index, survivors);
    if (passed.empty()) return;
    // The best of them may lower the ceilings enough to rule out the rest.
    std::iter_swap(passed.begin(), std::ranges::max_element(passed, {}, &Passed::bound));
    hand_.load(index);
    float limit = Screen::open;
    for (const auto [c, sum, bound] : passed) {
      if (bound <= limit) continue;
      const Diagonal diagonal{first_ + c - (screen_.run - 1), &samples_[c], &means_[c],
                              &inverses_[c], core_centres_[c]};
      if (hand_.try_cells(diagonal, sum)) limit = hand_.limit();
    }
    hand_.publish();
    if (limit != Screen::open) store_shared(screen_.runs[index].limit, limit);
  }

  RunInHand hand_;
  Screen& screen_;
  std::int64_t first_;
  std::int64_t size_;
  /// These three start with the first window of core 0's run.
  std::vector<float> samples_;
  std::vector<float> means_;
  std::vector<float> inverses_;
  std::vector<float> core_centres_;
  std::vector<float> core_inverses_;
  std::vector<float> core_doubts_;
  hwy::AlignedFreeUniquePtr<float[]> panels_;
  hwy::AlignedFreeUniquePtr<float[]> row_core_;  ///< About its centre, and then zeros.
  std::vector<std::int32_t> survivors_;
  std::vector<float> core_sums_;
  std::vector<Passed> passed_;
};

void sample_each_run(Screen& screen, Range runs) {
  constexpr std::int64_t width = 64;
  constexpr std::int64_t places = sampled_cores / width;
  for (std::int64_t place = 0; place < places; ++place) {
    const std::int64_t core = (2 * place + 1) * screen.columns.count / (2 * places);
    ScreenTile tile(screen, {core, core + width});
    for (std::int64_t first = runs.begin; first < runs.end; first += spare_runs) {
      tile.count_survivors(first);
    }
  }
}

void screen_runs_by_cores(Screen& screen, Range runs, Range cores) {
  const Range rows{screen.runs[runs.begin].first, screen.runs[runs.end].first};
  if (cores.end - rows.begin <= screen.diagonals.begin) return;
  if (cores.begin - screen.run - rows.end >= screen.diagonals.end) return;
  ScreenTile tile(screen, cores);
  for (std::int64_t first = runs.begin; first < runs.end; first += spare_runs) {
    tile.screen_runs(first);
  }
}

}  // namespace locum::cpu::mp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::cpu::mp {

void describe_runs(Target target, Screen& screen, Range runs) {
  constexpr ByTarget<void(Screen&, Range)> code = LOCUM_BY_TARGET(describe_each_run);
  code[target](screen, runs);
}

void sample_runs(Target target, Screen& screen, Range runs) {
  constexpr ByTarget<void(Screen&, Range)> code = LOCUM_BY_TARGET(sample_each_run);
  code[target](screen, runs);
}

void measure_likeliest(Target target, Screen& screen, Range rows) {
  constexpr ByTarget<void(Screen&, Range)> code = LOCUM_BY_TARGET(measure_each_likeliest);
  code[target](screen, rows);
}

void screen_tile(Target target, Screen& screen, Range runs, Range cores) {
  constexpr ByTarget<void(Screen&, Range, Range)> code = LOCUM_BY_TARGET(screen_runs_by_cores);
  code[target](screen, runs, cores);
}

}  // namespace locum::cpu::mp
#endif
