// Scales, traces and SVG elements.
#include "plot/svg.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/terminal.hpp"
#include "locum/text.hpp"

namespace locum::cli::svg {
namespace {

using detail::concat;

double pixel(double value) { return std::round(value * 10) / 10; }

std::string escaped(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    // XML has no way to write control characters, or these two.
    const bool forbidden =
        text.substr(at, 3) == "\xEF\xBF\xBE" || text.substr(at, 3) == "\xEF\xBF\xBF";
    at += forbidden ? 2 : 0;
    if (forbidden || static_cast<unsigned char>(letter) < ' ') {
      result += ' ';
    } else if (letter == '&' || letter == '<' || letter == '>') {
      result += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : "&gt;";
    } else {
      result += letter;
    }
  }
  return result;
}

}  // namespace

double round_step(double size) {
  const double power = std::pow(10, std::floor(std::log10(size)));
  return power * (size <= power ? 1 : size <= 2 * power ? 2 : size <= 5 * power ? 5 : 10);
}

std::vector<std::int64_t> round_indices(std::int64_t first, std::int64_t last, int count) {
  const auto step = static_cast<std::int64_t>(
      round_step(std::max(1.0, static_cast<double>(last - first) / count)));
  std::vector<std::int64_t> indices;
  for (std::int64_t index = (first + step - 1) / step * step; index <= last; index += step) {
    indices.push_back(index);
  }
  return indices;
}

Trace::Trace(std::int64_t count, std::int64_t per_pixel,
             const std::function<double(std::int64_t)>& value) {
  bool broken = true;
  for (std::int64_t first = 0; first < count; first += per_pixel) {
    Point least{-1, std::numeric_limits<double>::infinity(), false};
    Point greatest{-1, -least.value, false};
    for (std::int64_t index = first; index < std::min(count, first + per_pixel); ++index) {
      const double here = value(index);
      if (!std::isfinite(here)) continue;
      if (here < least.value) least = {index, here, false};
      if (here > greatest.value) greatest = {index, here, false};
    }
    if (least.index > greatest.index) std::swap(least, greatest);
    least.starts_line = broken;
    broken = least.index < 0;
    if (!broken) points.push_back(least);
    if (greatest.index != least.index) points.push_back(greatest);
  }
}

Axes::Axes(const Box& box, std::int64_t last, std::initializer_list<const Trace*> traces)
    : box_(box), last_(std::max<std::int64_t>(last, 1)) {
  bool any = false;
  for (const Trace* trace : traces) {
    for (const Trace::Point& point : trace->points) {
      low_ = any ? std::min(low_, point.value) : point.value;
      high_ = any ? std::max(high_, point.value) : point.value;
      any = true;
    }
  }
}

double Axes::x(std::int64_t index) const {
  return box_.left + box_.width * static_cast<double>(index) / static_cast<double>(last_);
}

// In halves, because the range itself may overflow.
double Axes::y(double value) const {
  constexpr double margin = 8;
  const double range = high_ / 2 - low_ / 2;
  const double share = range > 0 ? (value / 2 - low_ / 2) / range : 0.5;
  return box_.bottom() - margin - share * (box_.height - 2 * margin);
}

std::vector<double> Axes::levels() const {
  const double step = round_step((high_ / 2 - low_ / 2) / 2.5);
  if (!(step > std::abs(low_) * 1e-14)) return {low_};
  std::vector<double> levels;
  const double first = std::ceil(low_ / step);
  for (int k = 0; k < 10 && (first + k) * step <= high_; ++k) levels.push_back((first + k) * step);
  return levels;
}

std::string Canvas::finish(double width, double height, std::string_view title) const {
  Canvas paper;
  paper.band({0, 0, width, height}, "#fff", 1);
  return concat(R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", width, R"(" height=")",
                height, R"(" viewBox="0 0 )", width, ' ', height,
                R"(" font-family="sans-serif" font-size="12">)", "\n<title>", escaped(title),
                "</title>\n", paper.text_, text_, "</svg>\n");
}

void Canvas::text(double x, double y, std::string_view text, std::string_view anchor,
                  std::string_view colour) {
  if (text.empty()) return;
  text_ += concat("<text x=\"", pixel(x), "\" y=\"", pixel(y), "\" text-anchor=\"", anchor,
                  "\" fill=\"", colour, "\">", escaped(text), "</text>\n");
}

void Canvas::band(const Box& box, std::string_view colour, double opacity) {
  text_ += concat("<rect x=\"", pixel(box.left), "\" y=\"", pixel(box.top), "\" width=\"",
                  pixel(box.width), "\" height=\"", pixel(box.height), "\" fill=\"", colour,
                  "\" fill-opacity=\"", opacity, "\"/>\n");
}

void Canvas::rule(double x1, double y1, double x2, double y2, std::string_view colour) {
  text_ += concat("<path d=\"M", pixel(x1), ' ', pixel(y1), 'L', pixel(x2), ' ', pixel(y2),
                  "\" stroke=\"", colour, "\"/>\n");
}

void Canvas::dot(double x, double y, std::string_view colour) {
  text_ += concat("<circle cx=\"", pixel(x), "\" cy=\"", pixel(y), "\" r=\"3.5\" fill=\"", colour,
                  "\"/>\n");
}

void Canvas::line(const Axes& axes, const Trace& trace, std::string_view colour, double thickness) {
  if (trace.points.empty()) return;
  text_ += "<path d=\"";
  for (const Trace::Point& point : trace.points) {
    // A line of no length shows a point that stands alone between gaps.
    text_ += concat(point.starts_line ? 'M' : 'L', pixel(axes.x(point.index)), ' ',
                    pixel(axes.y(point.value)), point.starts_line ? "h0" : "");
  }
  text_ += concat("\" fill=\"none\" stroke=\"", colour, "\" stroke-width=\"", thickness,
                  R"(" stroke-linecap="round" stroke-linejoin="round"/>)", '\n');
}

void Canvas::frame(const Axes& axes) {
  const Box& box = axes.box();
  band(box, "#f6f7f9", 1);
  const std::vector<double> levels = axes.levels();
  // Enough digits to tell the levels apart on a large offset.
  int digits = 6;
  if (levels.size() > 1) {
    const double size = std::max(std::abs(levels.front()), std::abs(levels.back()));
    digits = std::max(digits, 2 + static_cast<int>(std::log10(size / (levels[1] - levels[0]))));
  }
  // Levels too long for the margin are given as steps from the first, which is written sideways.
  const bool offset = std::ranges::any_of(
      levels, [&](double level) { return significant(level, digits).size() > 9; });
  const double step = levels.size() > 1 ? round_step(0.9 * (levels[1] - levels[0])) : 0;
  for (int k = 0; const double level : levels) {
    rule(box.left, axes.y(level), box.right(), axes.y(level), "#dfe2e6");
    const std::string label =
        offset ? '+' + significant(step * k++, 2) : significant(level, digits);
    text(box.left - 6, axes.y(level) + 4, label, "end", "#666");
  }
  if (!offset) return;
  text_ += "<g transform=\"rotate(-90)\">\n";
  text(-box.top - box.height / 2, box.left - 56, significant(levels.front(), digits), "middle",
       "#666");
  text_ += "</g>\n";
}

std::string shortened(std::string_view text, std::size_t letters) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xC0) != 0x80 && letters-- == 0) return concat(text.substr(0, at), "\u2026");
  }
  return std::string(text);
}

}  // namespace locum::cli::svg
