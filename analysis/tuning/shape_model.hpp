// Guesses which shapes are worth a build, from the speeds of those that have been tried.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace locum::tuning {

/// Shapes are known by their places in the list. It knows nothing of what their numbers mean, and
/// assumes only that shapes with like numbers have like speeds.
class ShapeModel {
 public:
  /// Each shape is whole numbers joined by commas.
  explicit ShapeModel(std::span<const std::string> shapes);

  /// By its first number, then its second, and so on.
  std::size_t smallest() const;
  /// In any one unit. A shape that fails has 0.
  void record(std::size_t shape, double speed) { speeds_.at(shape) = speed; }
  /// Up to `count` shapes without a speed: those of `first`, and then the most promising, which are
  /// spread out.
  std::vector<std::size_t> choose(std::size_t count, std::span<const std::size_t> first) const;

 private:
  std::vector<std::vector<double>> places_;  ///< Each number's logarithm, scaled from 0 to 1.
  std::vector<std::optional<double>> speeds_;
};

}  // namespace locum::tuning
