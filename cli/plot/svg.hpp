// Just enough SVG for line charts.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace locum::cli::svg {

/// The least of 1, 2 and 5 times a power of ten that is at least `size`.
double round_step(double size);
/// At most about `count` round indices from `first`, which is not negative, to `last`.
std::vector<std::int64_t> round_indices(std::int64_t first, std::int64_t last, int count);

struct Box {
  double left;
  double top;
  double width;
  double height;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

/// A run of values as few points: the least and the greatest of each pixel's share, so that no peak
/// is lost. Values that are not finite break the line.
struct Trace {
  Trace(std::int64_t count, std::int64_t per_pixel,
        const std::function<double(std::int64_t)>& value);

  struct Point {
    std::int64_t index;
    double value;
    bool starts_line;
  };
  std::vector<Point> points;
};

/// A box with a scale on each axis.
class Axes {
 public:
  /// x runs from 0 to `last`, and y over the values of the traces.
  Axes(const Box& box, std::int64_t last, std::initializer_list<const Trace*> traces);

  const Box& box() const { return box_; }
  double x(std::int64_t index) const;
  double y(double value) const;
  /// Round values within the range of y.
  std::vector<double> levels() const;

 private:
  Box box_;
  std::int64_t last_;
  double low_ = 0;
  double high_ = 1;
};

class Canvas {
 public:
  /// `text` may be anything: it is escaped.
  void text(double x, double y, std::string_view text, std::string_view anchor = "start",
            std::string_view colour = "#333");
  void band(const Box& box, std::string_view colour, double opacity);
  void rule(double x1, double y1, double x2, double y2, std::string_view colour);
  void dot(double x, double y, std::string_view colour);
  void line(const Axes& axes, const Trace& trace, std::string_view colour, double thickness);
  /// The frame, with the levels of y.
  void frame(const Axes& axes);

  std::string finish(double width, double height, std::string_view title) const;

 private:
  std::string text_;
};

/// At most `letters` characters of UTF-8 text, with an ellipsis if it was longer.
std::string shortened(std::string_view text, std::size_t letters);

}  // namespace locum::cli::svg
