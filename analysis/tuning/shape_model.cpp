// A Gaussian process over the shapes. The most promising has the highest plausible speed.
#include "shape_model.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace locum::tuning {
namespace {

using Point = std::vector<double>;

Point logarithms_in(std::string_view shape) {
  Point point;
  for (std::size_t at = 0; at < shape.size();
       at = std::min(shape.find(',', at), shape.size()) + 1) {
    unsigned number = 0;
    std::from_chars(shape.data() + at, shape.data() + shape.size(), number);
    point.push_back(std::log1p(number));
  }
  return point;
}

/// What is believed of every shape's speed. Each observation adds a column to a Cholesky factor.
class Belief {
 public:
  Belief(const std::vector<Point>& places, double mean)
      : places_(places), means_(places.size(), mean), variances_(places.size(), 1) {}

  double mean(std::size_t shape) const { return means_[shape]; }
  /// As a share of what it was before any observation.
  double deviation(std::size_t shape) const { return std::sqrt(std::max(variances_[shape], 0.0)); }

  void observe(std::size_t shape, double speed) {
    constexpr double noise = 0.03;  // It also stands for each shape's own luck with the compiler.
    const double scale = 1 / std::sqrt(variances_[shape] + noise);
    const double surprise = (speed - means_[shape]) * scale;
    std::vector<double> column(places_.size());
    for (std::size_t other = 0; other < places_.size(); ++other) {
      double unexplained = likeness(places_[shape], places_[other]);
      for (const auto& earlier : columns_) unexplained -= earlier[shape] * earlier[other];
      column[other] = unexplained * scale;
      means_[other] += column[other] * surprise;
      variances_[other] -= column[other] * column[other];
    }
    columns_.push_back(std::move(column));
  }

 private:
  static double likeness(const Point& a, const Point& b) {
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
    return std::exp(-squares / 2);
  }

  const std::vector<Point>& places_;
  std::vector<double> means_;
  std::vector<double> variances_;
  std::vector<std::vector<double>> columns_;
};

/// The mean and the deviation of the known speeds. The deviation is never a tiny part of the best.
std::pair<double, double> moments_of(const std::vector<std::optional<double>>& speeds) {
  double count = 0, sum = 0, squares = 0, best = 0;
  for (const std::optional<double>& speed : speeds) {
    if (!speed) continue;
    ++count;
    sum += *speed;
    squares += *speed * *speed;
    best = std::max(best, *speed);
  }
  if (best == 0) return {0, 1};
  const double mean = sum / count;
  return {mean, std::sqrt(std::max(squares / count - mean * mean, best * best / 100))};
}

}  // namespace

ShapeModel::ShapeModel(std::span<const std::string> shapes) : speeds_(shapes.size()) {
  for (const std::string& shape : shapes) {
    places_.push_back(logarithms_in(shape));
    places_.back().resize(places_.front().size());
  }
  for (std::size_t axis = 0; axis < places_.at(0).size(); ++axis) {
    const auto along = [axis](const Point& point) { return point[axis]; };
    const double least = along(std::ranges::min(places_, {}, along));
    const double range = along(std::ranges::max(places_, {}, along)) - least;
    for (Point& point : places_) point[axis] = range > 0 ? (point[axis] - least) / range : 0;
  }
}

std::size_t ShapeModel::smallest() const {
  return static_cast<std::size_t>(std::min_element(places_.begin(), places_.end()) -
                                  places_.begin());
}

std::vector<std::size_t> ShapeModel::choose(std::size_t count,
                                            std::span<const std::size_t> first) const {
  const std::pair<double, double> moments = moments_of(speeds_);
  Belief belief(places_, moments.first);
  std::vector<std::size_t> left;
  for (std::size_t shape = 0; shape < speeds_.size(); ++shape) {
    if (const std::optional<double> speed = speeds_[shape]) {
      belief.observe(shape, *speed);
    } else {
      left.push_back(shape);
    }
  }
  const auto promise = [&](std::size_t shape) {
    return std::pair(std::ranges::count(first, shape) > 0,
                     belief.mean(shape) + 2 * moments.second * belief.deviation(shape));
  };
  std::vector<std::size_t> chosen;
  while (chosen.size() < count && !left.empty()) {
    const std::size_t best = std::ranges::max(left, {}, promise);
    chosen.push_back(best);
    std::erase(left, best);
    belief.observe(best, belief.mean(best));  // Its neighbours are now less worth a try.
  }
  return chosen;
}

}  // namespace locum::tuning
