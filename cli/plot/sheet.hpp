// The layout that every plot shares: panels over one axis of rows, and close-ups below them.
#pragma once

#include <deque>
#include <span>

#include "io/input.hpp"
#include "plot/svg.hpp"

namespace locum::cli {

using Values = std::function<double(std::int64_t)>;

/// A row, and its time or label if it has one.
std::string short_place(const Series& series, std::int64_t row);
std::string short_name(const Series& series);

namespace colours {
constexpr std::string_view blue = "#0072b2";
constexpr std::string_view orange = "#c98500";
constexpr std::string_view red = "#d5340f";
constexpr std::string_view green = "#008060";
constexpr std::string_view purple = "#9a4fb0";
}  // namespace colours

/// Two stretches of equal length, one drawn over the other.
struct CloseUp {
  struct Line {
    std::string caption{};
    std::vector<double> values{};
  };

  Line subject{};
  Line other{};  ///< May be empty.
  std::string_view colour{};
  std::string remark{};
  std::int64_t first = 0;  ///< The axis counts from it.
  std::int64_t shaded_from = 0;
  std::int64_t shaded_to = 0;  ///< One past the last, on that axis.
};

/// Samples of a dense series from `first`, with NaN beyond the series' ends, z-normalised unless
/// `raw`.
std::vector<double> window_of(const ArrayView& series, std::int64_t first, std::int64_t length,
                              bool raw);

class Sheet {
 public:
  static constexpr std::size_t most_marks = 40;  ///< Of each kind, so that the file stays small.
  static constexpr std::size_t most_close_ups = 12;

  /// The axis is that of `series`, which outlives the sheet.
  Sheet(const Series& series, std::string title);

  /// Each goes below the last. Marks' names stand between a tall one and its title.
  const svg::Axes& add_tall_panel(const std::string& title, const ArrayView& series);
  const svg::Axes& add_panel(const std::string& title, std::span<const double> curve);

  /// Shades rows of a tall panel, and names them if there is room.
  void mark(const svg::Axes& panel, std::int64_t first, std::int64_t length,
            const std::string& name, std::string_view colour);
  /// Nothing, if the value is not finite.
  void dot(const svg::Axes& panel, std::int64_t row, double value, std::string_view colour);
  /// A line down every panel.
  void divide(std::int64_t row, std::string_view colour);
  /// An entry in the legend.
  void explain(std::string_view text, std::string_view colour);

  /// Adds the axis and the first few close-ups, which are z-normalised unless `raw`, and gives the
  /// document.
  std::string finish(std::span<const CloseUp> close_ups, bool raw);

 private:
  const svg::Axes& add(double height, std::int64_t count, const Values& value);
  void draw_axis();
  void draw(const CloseUp& close_up, const svg::Box& box, std::int64_t points);

  struct Name {
    double x;
    double y;
  };

  const Series& series_;
  std::string title_;
  svg::Canvas canvas_;
  std::deque<svg::Axes> panels_;
  std::vector<Name> names_;
  double bottom_;
  double legend_;
};

}  // namespace locum::cli
