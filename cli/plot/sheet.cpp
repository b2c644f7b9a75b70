// Places panels, marks, the axis and close-ups.
#include "plot/sheet.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "locum/text.hpp"
#include "plot/ticks.hpp"

namespace locum::cli {
namespace {

using detail::concat;

constexpr double canvas_width = 1050;
constexpr double panel_left = 76;
constexpr double panel_width = 900;
constexpr double title_line = 22;
constexpr double letter_width = 7.2;
constexpr std::size_t longest_label = 35;  // An ISO 8601 time with nanoseconds and a zone.
constexpr std::string_view ink = "#3b4450";
constexpr std::string_view grey = "#666";

double text_width(std::string_view text) {
  return letter_width * static_cast<double>(std::min(text.size(), longest_label + 1));
}

void z_normalise(std::vector<double>& window) {
  std::vector<double> known;
  std::ranges::copy_if(window, std::back_inserter(known),
                       [](double x) { return std::isfinite(x); });
  if (known.empty()) return;
  // First to the range 0 to 1, in halves, so that nothing overflows.
  const double low = std::ranges::min(known) / 2;
  const double range = std::ranges::max(known) / 2 - low;
  const auto share = [&](double x) { return (x / 2 - low) / (range > 0 ? range : 1); };
  std::ranges::transform(known, known.begin(), share);
  const auto count = static_cast<double>(known.size());
  const double mean = std::accumulate(known.begin(), known.end(), 0.0) / count;
  double squares = 0;
  for (const double x : known) squares += (x - mean) * (x - mean);
  const double deviation = squares > 0 ? std::sqrt(squares / count) : 1;
  for (double& x : window) x = (share(x) - mean) / deviation;
}

Values values_of(const ArrayView& series) {
  return with_type(series.dtype(), [&]<class T>(T) -> Values {
    return [data = static_cast<const T*>(series.data())](std::int64_t row) {
      return static_cast<double>(std::real(data[row]));
    };
  });
}

}  // namespace

std::string short_place(const Series& series, std::int64_t row) {
  if (series.labels.empty()) return concat(row);
  return concat(row, " (", svg::shortened(series.labels[row], longest_label), ')');
}

std::string short_name(const Series& series) {
  return series.column.empty() ? "Series" : svg::shortened(series.column, 40);
}

std::vector<double> window_of(const ArrayView& series, std::int64_t first, std::int64_t length,
                              bool raw) {
  const Values value = values_of(series);
  std::vector<double> window;
  for (std::int64_t row = first; row < first + length; ++row) {
    const bool inside = row >= 0 && row < series.size();
    window.push_back(inside ? value(row) : std::numeric_limits<double>::quiet_NaN());
  }
  if (!raw) z_normalise(window);
  return window;
}

Sheet::Sheet(const Series& series, std::string title)
    : series_(series),
      title_(std::move(title)),
      bottom_(title_line),
      legend_(panel_left + panel_width) {
  canvas_.text(panel_left, title_line, title_);
}

const svg::Axes& Sheet::add_tall_panel(const std::string& title, const ArrayView& series) {
  if (!title.empty()) canvas_.text(panel_left, bottom_ += 22, title);
  bottom_ += 30;
  return add(title.empty() ? 190 : 120, series.size(), values_of(series));
}

const svg::Axes& Sheet::add_panel(const std::string& title, std::span<const double> curve) {
  canvas_.text(panel_left, bottom_ + 22, title);
  bottom_ += 30;
  return add(120, std::ssize(curve), [&](std::int64_t row) { return curve[row]; });
}

const svg::Axes& Sheet::add(double height, std::int64_t count, const Values& value) {
  // A third panel and more are coarser, so that the file stays small.
  const std::int64_t points = static_cast<std::int64_t>(panel_width) / (panels_.size() < 2 ? 1 : 3);
  const svg::Trace trace(count, 1 + count / points, value);
  const svg::Box box{panel_left, bottom_, panel_width, height};
  const svg::Axes& axes = panels_.emplace_back(svg::Axes(box, series_.values.size() - 1, {&trace}));
  canvas_.frame(axes);
  canvas_.line(axes, trace, ink, 0.8);
  bottom_ = box.bottom();
  return axes;
}

void Sheet::mark(const svg::Axes& panel, std::int64_t first, std::int64_t length,
                 const std::string& name, std::string_view colour) {
  const svg::Box& box = panel.box();
  // A pixel is left clear, to part marks that lie back to back.
  const double span = std::max(3.0, panel.x(first + length - 1) - panel.x(first) - 1);
  const double middle = (panel.x(first) + panel.x(first + length - 1)) / 2;
  canvas_.band({middle - span / 2, box.top, span, box.height}, colour, 0.3);
  // A name that would cover another goes a line higher, or is left out.
  for (const double y : {box.top - 4, box.top - 16}) {
    const auto covers = [&](const Name& other) {
      return other.y == y && std::abs(other.x - middle) < 26;
    };
    if (std::ranges::any_of(names_, covers)) continue;
    names_.push_back({middle, y});
    return canvas_.text(middle, y, name, "middle", colour);
  }
}

void Sheet::dot(const svg::Axes& panel, std::int64_t row, double value, std::string_view colour) {
  if (std::isfinite(value)) canvas_.dot(panel.x(row), panel.y(value), colour);
}

void Sheet::divide(std::int64_t row, std::string_view colour) {
  for (const svg::Axes& panel : panels_) {
    canvas_.band({panel.x(row) - 1, panel.box().top, 2, panel.box().height}, colour, 1);
  }
}

void Sheet::explain(std::string_view text, std::string_view colour) {
  canvas_.text(legend_, title_line, text, "end", colour);
  legend_ -= 6.5 * static_cast<double>(text.size()) + 14;
}

void Sheet::draw_axis() {
  const svg::Axes& axes = panels_.back();
  // The outer two labels may be moved inward.
  const auto middle = [&](const Tick& tick) {
    const double margin = text_width(tick.text) / 2 + 2;
    return std::clamp(axes.x(tick.row), margin, canvas_width - margin);
  };
  const auto collide = [&](const Tick& a, const Tick& b) {
    return middle(b) - middle(a) < (text_width(a.text) + text_width(b.text)) / 2 + 10;
  };
  std::vector<Tick> chosen;
  for (int count = 10; count >= 4; --count) {
    chosen = ticks(series_.labels, series_.values.size(), count);
    if (std::ranges::adjacent_find(chosen, collide) == chosen.end()) break;
  }
  const Tick* before = nullptr;
  for (const Tick& tick : chosen) {
    if (before != nullptr && collide(*before, tick)) continue;
    before = &tick;
    const double x = axes.x(tick.row);
    canvas_.rule(x, bottom_, x, bottom_ + 5, grey);
    if (!tick.text.empty()) {
      canvas_.text(middle(tick), bottom_ + 18, svg::shortened(tick.text, longest_label), "middle");
    }
    canvas_.text(x, bottom_ + (series_.labels.empty() ? 18 : 33), concat(tick.row), "middle", grey);
  }
  bottom_ += series_.labels.empty() ? 25 : 40;
}

void Sheet::draw(const CloseUp& close_up, const svg::Box& box, std::int64_t points) {
  const std::int64_t length = std::ssize(close_up.subject.values);
  const auto trace_of = [&](const std::vector<double>& values) {
    return svg::Trace(std::ssize(values), 1 + length / points,
                      [&](std::int64_t k) { return values[k]; });
  };
  const svg::Trace subject = trace_of(close_up.subject.values);
  const svg::Trace other = trace_of(close_up.other.values);
  const svg::Axes axes(box, length - 1, {&subject, &other});
  canvas_.text(box.left, box.top - 22, close_up.subject.caption, "start", close_up.colour);
  canvas_.text(box.left, box.top - 7, close_up.other.caption, "start", colours::orange);
  canvas_.text(box.right(), box.top - 7, close_up.remark, "end");
  canvas_.frame(axes);
  if (close_up.shaded_to > close_up.shaded_from) {
    const double margin = axes.x(1) / 2 - axes.x(0) / 2;
    const double left = std::max(box.left, axes.x(close_up.shaded_from - close_up.first) - margin);
    const double right =
        std::min(box.right(), axes.x(close_up.shaded_to - close_up.first) - margin);
    canvas_.band({left, box.top, right - left, box.height}, close_up.colour, 0.12);
  }
  for (const std::int64_t k : svg::round_indices(close_up.first, close_up.first + length - 1, 6)) {
    canvas_.text(axes.x(k - close_up.first), box.bottom() + 15, concat(k), "middle", grey);
  }
  canvas_.line(axes, other, colours::orange, 1.2);
  canvas_.line(axes, subject, close_up.colour, 1.6);
}

std::string Sheet::finish(std::span<const CloseUp> close_ups, bool raw) {
  constexpr double height = 120;
  constexpr double captions = 48;
  constexpr std::int64_t points_in_all = 600;
  draw_axis();
  const auto count = static_cast<std::int64_t>(std::min(close_ups.size(), most_close_ups));
  if (count > 0)
    canvas_.text(panel_left, bottom_ += 20, raw ? "Close up" : "Close up, z-normalised");
  const double width = count == 1 ? panel_width : (panel_width - panel_left) / 2;
  for (std::int64_t k = 0; k < count; ++k) {
    const bool first_in_line = k % 2 == 0;
    if (first_in_line) bottom_ += captions + height + 18;
    const double left = panel_left + (first_in_line ? 0 : panel_width - width);
    draw(close_ups[k], {left, bottom_ - 18 - height, width, height}, points_in_all / count);
  }
  return canvas_.finish(canvas_width, bottom_ + 12, title_);
}

}  // namespace locum::cli
