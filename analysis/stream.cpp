// Keeps the nearest neighbours of each window in a stream's history.
#include "locum/stream.hpp"

#include <chrono>
#include <cmath>
#include <limits>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/float_mode.hpp"
#include "stream_metric.hpp"

namespace locum {
namespace streams {
namespace {

constexpr double far = std::numeric_limits<double>::infinity();
constexpr std::int64_t most_neighbors = 1 << 20;

struct Neighbor {
  double key = far;
  double distance = far;  ///< NaN until it is first read.
  std::int64_t index = -1;
};

template <class... Parts>
void demand(bool condition, const Parts&... parts) {
  if (!condition) throw Error(Outcome::bad_argument, detail::concat(parts...));
}

/// With the history and the exclusion set.
StreamOptions completed(StreamOptions options) {
  const std::int64_t window = options.window;
  demand(window >= 3, "the window is ", window, ", and must be at least 3");
  const std::int64_t history = std::min(options.history.value_or(INT64_MAX), analysis::endless);
  demand(history >= window, "the history of ", history, " is shorter than the window of ", window);
  const std::int64_t exclusion = options.exclusion.value_or((window + 3) / 4);
  demand(exclusion >= 0, "the exclusion is ", exclusion, ", and must not be negative");
  demand(options.neighbors >= 1 && options.neighbors <= most_neighbors, "cannot keep ",
         options.neighbors, " neighbours; the range is 1 to ", most_neighbors);
  demand(options.p > 0 && std::isfinite(options.p), "p is ", options.p,
         ", and must be positive and finite");
  demand(options.raw || options.p == 2, "only a raw distance can have a p other than 2");
  options.history = history;
  options.exclusion = std::min(exclusion, analysis::endless);
  return options;
}

void check_state(const StreamState& state, const StreamOptions& options) {
  const std::int64_t samples = std::ssize(state.samples);
  const std::int64_t windows = std::max<std::int64_t>(samples - options.window + 1, 0);
  demand(state.first >= 0 && state.first <= analysis::endless, "the first index is ", state.first);
  demand(samples <= *options.history, "a history of ", *options.history, " cannot hold ", samples,
         " samples");
  const auto check_size = [&](std::size_t size, std::int64_t each, const char* name) {
    demand(static_cast<std::int64_t>(size) == windows * each, "the series has ", windows,
           " windows and needs ", windows * each, ' ', name, ", not ", size);
  };
  check_size(state.nearest.distance.size(), options.neighbors, "distances");
  check_size(state.nearest.neighbor.size(), options.neighbors, "neighbours");
  check_size(state.left.neighbor.size(), 1, "left neighbours");
  if (!state.left.distance.empty()) check_size(state.left.distance.size(), 1, "left distances");
  if (!state.constant.empty()) check_size(state.constant.size(), 1, "constant flags");
  for (const Neighbors* given : {&state.nearest, &state.left}) {
    for (const double distance : given->distance) demand(distance >= 0, "a distance is ", distance);
    const std::int64_t oldest = given->distance.empty() ? state.first : 0;
    for (const std::int64_t index : given->neighbor) {
      demand(index == -1 || (index >= oldest && index < state.first + windows), "the neighbour ",
             index, " is not a window of the series");
    }
  }
}

}  // namespace
}  // namespace streams

class Stream::Impl {
  using Neighbor = streams::Neighbor;
  using Kind = analysis::WindowKind;

 public:
  explicit Impl(const StreamOptions& options)
      : window_(options.window),
        history_(*options.history),
        first_lag_(*options.exclusion + 1),
        neighbors_(options.neighbors),
        metric_(analysis::StreamMetric::create(options)) {}

  void resume(const StreamState& state) {
    taken_ = state.first;
    for (std::int64_t at = 0; at < std::ssize(state.samples); ++at) {
      const std::int64_t row = at - window_ + 1;
      metric_->check(state.samples[at]);
      if (!take(state.samples[at], row >= 0 && !state.constant.empty() && state.constant[row])) {
        continue;
      }
      for (std::int64_t cell = row * neighbors_; cell < (row + 1) * neighbors_; ++cell) {
        const double distance = state.nearest.distance[cell];
        const Neighbor given{metric_->key_of(distance), distance, state.nearest.neighbor[cell]};
        if (given.index >= 0 && distance < streams::far) insert(0, given);
      }
    }
    for (std::int64_t row = 0; row < windows(); ++row) {
      const std::int64_t age = windows() - 1 - row;
      const std::int64_t index = state.left.neighbor[row];
      if (index < 0) continue;
      const double distance =
          state.left.distance.empty() ? measure(age, index) : state.left.distance[row];
      if (distance < streams::far) left_[age] = {0, distance, index};
    }
  }

  Finding push(double sample, bool constant) {
    metric_->check(sample);
    whole_ = false;
    const bool has_window = take(sample, constant);
    if (has_window) find_neighbors();
    whole_ = true;
    if (!has_window) return {samples_.size() - window_, -1, streams::far};
    return {newest(), left_[0].index, left_[0].distance};
  }

  /// False if an allocation failed in the middle of a sample.
  bool is_whole() const { return whole_; }
  std::int64_t first() const { return taken_ - samples_.size(); }
  std::int64_t windows() const { return kinds_.size(); }

  std::vector<double> samples() const {
    return {std::reverse_iterator(samples_.data() + samples_.size()),
            std::reverse_iterator(samples_.data())};
  }

  std::vector<bool> constant() const {
    std::vector<bool> flags;
    for (std::int64_t age = windows(); age-- > 0;) flags.push_back(kinds_[age] == Kind::constant);
    return flags;
  }

  Neighbors nearest() {
    Neighbors all = with_room(windows() * neighbors_);
    std::vector<Neighbor> sorted;
    for (std::int64_t age = windows(); age-- > 0;) {
      const std::span<Neighbor> row = measured_row(age);
      // Keys that tie to within rounding may be in another order than the distances.
      const bool in_order = std::ranges::is_sorted(row, {}, &Neighbor::distance);
      if (!in_order) {
        sorted.assign(row.begin(), row.end());
        std::ranges::stable_sort(sorted, {}, &Neighbor::distance);
      }
      for (const Neighbor& one : in_order ? row : sorted) append(all, one);
    }
    return all;
  }

  Neighbors left() const {
    Neighbors all = with_room(windows());
    for (std::int64_t age = windows(); age-- > 0;) append(all, left_[age]);
    return all;
  }

 private:
  static Neighbors with_room(std::int64_t count) {
    Neighbors all;
    all.distance.reserve(static_cast<std::size_t>(count));
    all.neighbor.reserve(static_cast<std::size_t>(count));
    return all;
  }

  static void append(Neighbors& all, const Neighbor& one) {
    all.distance.push_back(one.distance);
    all.neighbor.push_back(one.index);
  }

  std::int64_t newest() const { return taken_ - window_; }

  /// Adds a sample to the history. Says whether it completes a window, which has no neighbour yet.
  bool take(double sample, bool constant) {
    finite_run_ = std::isfinite(sample) ? finite_run_ + 1 : 0;
    equal_run_ = samples_.size() > 0 && sample == samples_[0] ? equal_run_ + 1 : 1;
    samples_.push(sample, history_);
    metric_->add_sample(sample);
    ++taken_;
    if (samples_.size() < window_) return false;
    const Kind kind = finite_run_ < window_               ? Kind::gap
                      : constant || equal_run_ >= window_ ? Kind::constant
                                                          : Kind::ordinary;
    metric_->add_window(kind);
    kinds_.push(kind, history_ - window_ + 1);
    left_.push({}, windows());
    double to_beat = streams::far;
    if (kind == Kind::gap) to_beat = 0;
    to_beat_.push(to_beat, windows());
    for (std::int64_t rank = 0; rank < neighbors_; ++rank)
      nearest_.push({}, windows() * neighbors_);
    return true;
  }

  /// From the youngest to the oldest, so that of exact copies the nearest in time is kept.
  void find_neighbors() {
    const std::span<const double> keys = metric_->compare(windows(), first_lag_);
    if (kinds_[0] == Kind::gap) return;
    constexpr std::int64_t block = 32;
    const double* to_beat = to_beat_.data();
    for (std::int64_t first = first_lag_; first < std::ssize(keys); first += block) {
      const std::int64_t end = std::min<std::int64_t>(first + block, std::ssize(keys));
      analysis::AnyNegative better;
      for (std::int64_t age = first; age < end; ++age) {
        better.add(keys[age] - to_beat[age]);
        better.add(keys[age] - to_beat[0]);
      }
      if (!better) continue;
      for (std::int64_t age = first; age < end; ++age) {
        if (keys[age] < to_beat[0]) offer(0, age, keys[age]);
        if (keys[age] < to_beat[age]) offer(age, 0, keys[age]);
      }
    }
    // These neighbours may leave the history first, so they are measured now.
    left_[0] = std::ranges::min(measured_row(0), {}, &Neighbor::distance);
  }

  void offer(std::int64_t age, std::int64_t other_age, double key) {
    insert(age, {key, std::numeric_limits<double>::quiet_NaN(), newest() - other_age});
  }

  void insert(std::int64_t age, const Neighbor& neighbor) {
    Neighbor* row = &nearest_[age * neighbors_];
    std::int64_t rank = neighbors_ - 1;
    for (; rank > 0 && neighbor.key < metric_->clearly_under(row[rank - 1].key); --rank) {
      row[rank] = row[rank - 1];
    }
    row[rank] = neighbor;
    to_beat_[age] = metric_->clearly_under(row[neighbors_ - 1].key);
  }

  std::span<Neighbor> measured_row(std::int64_t age) {
    const std::span row(&nearest_[age * neighbors_], static_cast<std::size_t>(neighbors_));
    for (Neighbor& one : row) {
      if (std::isnan(one.distance)) one.distance = measure(age, one.index);
    }
    return row;
  }

  double measure(std::int64_t age, std::int64_t index) const {
    const std::int64_t other_age = newest() - index;
    if (kinds_[age] == Kind::gap || kinds_[other_age] == Kind::gap) return streams::far;
    return metric_->distance(age, other_age);
  }

  std::int64_t window_;
  std::int64_t history_;
  std::int64_t first_lag_;
  std::int64_t neighbors_;
  std::unique_ptr<analysis::StreamMetric> metric_;

  std::int64_t taken_ = 0;
  std::int64_t finite_run_ = 0;
  std::int64_t equal_run_ = 0;
  bool whole_ = true;
  analysis::Recent<double> samples_;
  analysis::Recent<Kind> kinds_;
  analysis::Recent<Neighbor> nearest_;  // A row of `neighbors_` for each window, by rising key.
  analysis::Recent<double> to_beat_;    // A key under this enters the window's row.
  analysis::Recent<Neighbor> left_;
};

Stream::Stream(const StreamOptions& options) : Stream(options, {}) {}

Stream::Stream(const StreamOptions& options, const StreamState& state) {
  const os::DefaultFloatMode mode;
  const StreamOptions all = streams::completed(options);
  streams::check_state(state, all);
  impl_ = std::make_unique<Impl>(all);
  impl_->resume(state);
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

Finding Stream::push(double sample, bool constant) {
  const os::DefaultFloatMode mode;
  return impl().push(sample, constant);
}

Neighbors Stream::push(std::span<const double> samples, const Control& control) {
  using Clock = std::chrono::steady_clock;
  Neighbors found;
  Clock::time_point next_progress = Clock::now();
  for (const double sample : samples) {
    const Clock::time_point now = Clock::now();
    const std::size_t done = found.distance.size();
    if (control.stop.stop_requested() || (control.deadline && now >= *control.deadline)) {
      throw Error(Outcome::cancelled, detail::concat("the stream was stopped after ", done, " of ",
                                                     samples.size(), " samples"));
    }
    if (control.progress && now >= next_progress) {
      control.progress(static_cast<double>(done) / static_cast<double>(samples.size()));
      next_progress = now + std::chrono::milliseconds(50);
    }
    const Finding latest = push(sample);
    found.distance.push_back(latest.distance);
    found.neighbor.push_back(latest.neighbor);
  }
  if (control.progress) control.progress(1);
  return found;
}

std::int64_t Stream::first() const { return impl().first(); }
std::vector<double> Stream::samples() const { return impl().samples(); }
std::vector<bool> Stream::constant() const { return impl().constant(); }
Neighbors Stream::left() const { return impl().left(); }

Neighbors Stream::nearest() {
  const os::DefaultFloatMode mode;
  return impl().nearest();
}

Stream::Impl& Stream::impl() const {
  streams::demand(impl_ && impl_->is_whole(), "the stream was moved from, or ran out of memory");
  return *impl_;
}

}  // namespace locum
