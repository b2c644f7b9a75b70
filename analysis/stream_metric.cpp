// The z-normalised and the raw distances of a stream.
#include "stream_metric.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum::analysis {
namespace stream_metrics {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

double penalty_for(WindowKind kind) {
  if (kind == WindowKind::gap) return never;
  return 0;
}
constexpr double most_roundings = 1e6;
constexpr double tie = 1e-12;

/// In four parts, which the processor adds at once.
template <class Term>
double sum_of(std::int64_t count, const Term& term) {
  std::array<double, 4> parts{};
  std::int64_t at = 0;
  for (; at + 4 <= count; at += 4) {
    for (int part = 0; part < 4; ++part) parts[part] += term(at + part);
  }
  for (; at < count; ++at) parts[0] += term(at);
  return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

/// Brings a window's samples to mean 0 and length 1, or to 0 if they are all equal.
struct Normaliser {
  Normaliser() = default;
  Normaliser(const double* samples, std::int64_t count) {
    double largest = std::numeric_limits<double>::min();
    for (std::int64_t at = 0; at < count; ++at) largest = std::max(largest, std::abs(samples[at]));
    unit = std::ldexp(1.0, -std::min(std::ilogb(largest), 1000));
    pivot = samples[0] * unit;
    mean = sum_of(count, [&](std::int64_t at) { return centred(samples[at]); }) /
           static_cast<double>(count);
    length = std::sqrt(sum_of(count, [&](std::int64_t at) {
      const double deviation = centred(samples[at]);
      return deviation * deviation;
    }));
    inverse = length > 0 ? 1 / length : 0;
  }

  double centred(double sample) const { return (sample * unit - pivot) - mean; }
  double operator()(double sample) const { return centred(sample) * inverse; }

  double unit = 1;   ///< A power of two that keeps the squares within range.
  double pivot = 0;  ///< One of the samples. Taking it away first keeps an offset out of the mean.
  double mean = 0;
  double length = 0;
  double inverse = 0;
};

/// The sum is the correlation r, and the key is 1 - r. This is SCAMP's update of a covariance,
/// divided through by the windows' lengths so that no scale of the data can overflow it.
class Normalised final : public StreamMetric {
 public:
  explicit Normalised(const StreamOptions& options) : StreamMetric(options) {}

  void add_window(WindowKind kind) override {
    const Normaliser now(samples_.data(), window_);
    double shrink = 0;
    double change = 0;
    double ends = 0;
    if (normalisers_.size() > 0 && now.length > 0) {
      // Whatever is cut to this size makes a sum doubtful, and so is never used.
      constexpr double huge = 1e50;
      const Normaliser& before = normalisers_[0];
      const double entering = samples_[0];
      const double leaving = samples_[window_];
      const int exponent = std::ilogb(now.unit) - std::ilogb(before.unit);
      shrink = std::min(std::ldexp(before.length * now.inverse, exponent), huge);
      change =
          std::clamp((entering * now.unit - leaving * now.unit) / 2 * now.inverse, -huge, huge);
      ends = now(entering) + shrink * before(leaving);
    }
    normalisers_.push(now, most_windows_);
    shrink_.push(shrink, most_windows_);
    change_.push(change, most_windows_);
    ends_.push(ends, most_windows_);
    fixed_key_.push(penalty_for(kind) + (kind == WindowKind::constant ? constant_key : 0),
                    most_windows_);
  }

  double distance(std::int64_t age, std::int64_t other_age) const override {
    const auto count = static_cast<double>(window_);
    if (fixed_key_[age] + fixed_key_[other_age] > 0) {
      return fixed_key_[age] == fixed_key_[other_age] ? 0 : std::sqrt(count);
    }
    const auto square_of_difference = [](double a, double b) { return (a - b) * (a - b); };
    return std::sqrt(count * sum_over_pair(age, other_age, square_of_difference));
  }

  double key_of(double distance) const override {
    return distance * distance / (2 * static_cast<double>(window_));
  }
  double clearly_under(double key) const override { return key - tie; }

 private:
  /// A constant window is sqrt(m) from any that is not.
  static constexpr double constant_key = 0.5;

  template <class Term>
  double sum_over_pair(std::int64_t age, std::int64_t other_age, const Term& term) const {
    const Normaliser one = normalisers_[age];
    const Normaliser other = normalisers_[other_age];
    return sum_of(window_, [&](std::int64_t at) {
      return term(one(samples_[age + at]), other(samples_[other_age + at]));
    });
  }

  bool step(std::int64_t first, std::int64_t end) override {
    const double* shrink = shrink_.data();
    const double* change = change_.data();
    const double* ends = ends_.data();
    double* sums = sums_.data();
    double* errors = errors_.data();
    const double own_shrink = shrink[0];
    const double own_change = change[0];
    const double own_ends = ends[0];
    AnyNegative doubt;
    for (std::int64_t lag = first; lag < end; ++lag) {
      const double both = own_shrink * shrink[lag];
      const double error = (errors[lag] + 1) * both + (shrink[lag] + (own_shrink + 1));
      sums[lag] = sums[lag] * both + (own_change * ends[lag] + change[lag] * own_ends);
      errors[lag] = error;
      doubt.add(most_roundings - error);
    }
    return static_cast<bool>(doubt);
  }

  bool in_doubt(std::int64_t lag) const override { return errors_[lag] > most_roundings; }

  double direct_sum(std::int64_t lag) const override {
    return sum_over_pair(0, lag, [](double a, double b) { return a * b; });
  }

  std::span<const double> keys(std::int64_t first) override {
    const std::int64_t end = std::ssize(keys_);
    double* keys = keys_.data();
    const double* fixed = fixed_key_.data();
    const double* sums = sums_.data();
    if (fixed[0] == constant_key) {
      for (std::int64_t lag = first; lag < end; ++lag) {
        keys[lag] = std::abs(fixed[lag] - constant_key);
      }
      return keys_;
    }
    for (std::int64_t lag = first; lag < end; ++lag) {
      keys[lag] = (fixed[lag] > 0 ? fixed[lag] : 1.0) - sums[lag] * (fixed[lag] > 0 ? 0.0 : 1.0);
    }
    return keys_;
  }

  Recent<Normaliser> normalisers_;
  Recent<double> shrink_;     // The length of the window before, over this one's.
  Recent<double> change_;     // Half of the sample that entered less the one that left.
  Recent<double> ends_;       // The sum of those two, each about its own window's mean.
  Recent<double> fixed_key_;  // Against an ordinary window; 0 if this is one too.
};

/// The sum and the key are both the distance to the power p.
class Raw final : public StreamMetric {
 public:
  explicit Raw(const StreamOptions& options)
      : StreamMetric(options),
        p_(options.p),
        largest_(std::min(std::pow(1e280, 1 / p_), 1e300) / 2) {}

  void check(double sample) const override {
    if (std::abs(sample) <= largest_ || !std::isfinite(sample)) return;
    throw Error(Outcome::bad_argument,
                detail::concat("the sample ", sample, " is too large for a raw distance with p = ",
                               p_, "; rescale the series"));
  }

  void add_window(WindowKind kind) override {
    penalty_.push(penalty_for(kind), most_windows_);
    windows_since_gap_ = kind == WindowKind::gap ? 0 : windows_since_gap_ + 1;
  }

  double distance(std::int64_t age, std::int64_t other_age) const override {
    const double sum = sum_of_powers(age, other_age);
    return p_ == 2 ? std::sqrt(sum) : std::pow(sum, 1 / p_);
  }
  double key_of(double distance) const override { return std::pow(distance, p_); }
  double clearly_under(double key) const override { return key * (1 - tie); }

 private:
  /// Calls `function` with what raises a difference to the power p. The usual two vectorise.
  template <class Function>
  auto with_power(const Function& function) const {
    if (p_ == 2) return function([](double x) { return x * x; });
    if (p_ == 1) return function([](double x) { return std::abs(x); });
    return function([p = p_](double x) { return std::pow(std::abs(x), p); });
  }

  double sum_of_powers(std::int64_t age, std::int64_t other_age) const {
    return with_power([&](const auto& power) {
      return sum_of(window_, [&](std::int64_t at) {
        return power(samples_[age + at] - samples_[other_age + at]);
      });
    });
  }

  bool step(std::int64_t first, std::int64_t end) override {
    const double* entering = samples_.data();
    const double* leaving = entering + window_;
    double* sums = sums_.data();
    double* errors = errors_.data();
    return with_power([=, own_entering = entering[0], own_leaving = leaving[0]](const auto& power) {
      AnyNegative doubt;
      for (std::int64_t lag = first; lag < end; ++lag) {
        const double longer = sums[lag] + power(own_entering - entering[lag]);
        const double sum = longer - power(own_leaving - leaving[lag]);
        const double error = errors[lag] + longer;
        sums[lag] = sum;
        errors[lag] = error;
        doubt.add(most_roundings * sum - error);
      }
      return static_cast<bool>(doubt);
    });
  }

  bool in_doubt(std::int64_t lag) const override {
    return errors_[lag] > most_roundings * sums_[lag];
  }
  double direct_sum(std::int64_t lag) const override { return sum_of_powers(0, lag); }

  std::span<const double> keys(std::int64_t first) override {
    const std::int64_t end = std::ssize(keys_);
    if (windows_since_gap_ >= end) return sums_;
    for (std::int64_t lag = first; lag < end; ++lag) keys_[lag] = sums_[lag] + penalty_[lag];
    return keys_;
  }

  double p_;
  double largest_;
  Recent<double> penalty_;
  std::int64_t windows_since_gap_ = 0;
};

}  // namespace
}  // namespace stream_metrics

std::unique_ptr<StreamMetric> StreamMetric::create(const StreamOptions& options) {
  if (options.raw) return std::make_unique<stream_metrics::Raw>(options);
  return std::make_unique<stream_metrics::Normalised>(options);
}

StreamMetric::StreamMetric(const StreamOptions& options)
    : window_(options.window), most_windows_(*options.history - options.window + 1) {}

void StreamMetric::add_sample(double sample) {
  if (!std::isfinite(sample)) sample = samples_.size() > 0 ? samples_[0] : 0;
  samples_.push(sample, most_windows_ + window_);  // With the one that left the oldest window.
}

void StreamMetric::restart(std::int64_t lag) {
  sums_[lag] = direct_sum(lag);
  errors_[lag] = 0;
}

std::span<const double> StreamMetric::compare(std::int64_t windows, std::int64_t first_lag) {
  if (windows <= first_lag) return {};
  const std::int64_t running = std::max<std::int64_t>(std::ssize(sums_), first_lag);
  for (auto* values : {&sums_, &errors_, &keys_}) values->resize(static_cast<std::size_t>(windows));
  constexpr std::int64_t block = 256;
  for (std::int64_t first = first_lag; first < running; first += block) {
    const std::int64_t end = std::min(first + block, running);
    if (!step(first, end)) continue;
    for (std::int64_t lag = first; lag < end; ++lag) {
      if (in_doubt(lag)) restart(lag);
    }
  }
  for (std::int64_t lag = running; lag < windows; ++lag) restart(lag);
  turn_ = (turn_ + 1) % (windows - first_lag);
  restart(first_lag + turn_);
  return keys(first_lag);
}

}  // namespace locum::analysis
