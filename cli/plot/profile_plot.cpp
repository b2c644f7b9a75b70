// `--plot`: the series over its profile, and below them the best motif's two windows.
#include "plot/profile_plot.hpp"

#include <cmath>
#include <numeric>

#include "io/terminal.hpp"
#include "locum/text.hpp"
#include "plot/svg.hpp"

namespace locum::cli {
namespace {

using detail::concat;

constexpr double panel_left = 76;
constexpr double panel_width = 900;
constexpr svg::Box series_box{panel_left, 52, panel_width, 190};
constexpr svg::Box profile_box{panel_left, 272, panel_width, 130};
constexpr svg::Box pair_box{panel_left, 478, panel_width, 130};

constexpr std::string_view ink = "#3b4450";
constexpr std::string_view motif_colour = "#0072b2";
constexpr std::string_view neighbor_colour = "#e69f00";
constexpr std::string_view discord_colour = "#d5340f";
constexpr std::string_view regime_colour = "#008060";
constexpr std::size_t most_marks = 40;     // Of each kind, so that the file stays small.
constexpr std::size_t longest_label = 35;  // An ISO 8601 time with nanoseconds and a zone.
constexpr double canvas_width = 1050;
constexpr double letter_width = 7.2;

svg::Trace trace_of(std::int64_t count, const std::function<double(std::int64_t)>& value) {
  return {count, 1 + count / static_cast<std::int64_t>(panel_width), value};
}

/// One window, z-normalised unless the distance is raw.
svg::Trace window_trace(const WindowedSeries& input, std::int64_t index, bool raw) {
  std::vector<double> x(static_cast<std::size_t>(input.window));
  for (std::int64_t k = 0; k < input.window; ++k) x[k] = input.value(index + k);
  if (!raw) {
    const auto [low, high] = std::ranges::minmax(x);
    const auto length = static_cast<double>(x.size());
    const double range = high / 2 - low / 2;
    for (double& value : x) value = range > 0 ? (value / 2 - low / 2) / range : 0;
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / length;
    for (double& value : x) value -= mean;
    const double deviation =
        std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / length);
    for (double& value : x) value = deviation > 0 ? value / deviation : 0;
  }
  return trace_of(input.window, [&](std::int64_t k) { return x[k]; });
}

std::string short_place(const WindowedSeries& input, std::int64_t index) {
  if (!input.labelled()) return concat(index);
  return concat(index, " (", svg::shortened(input.series.labels[index], longest_label), ')');
}

class Plot {
 public:
  Plot(const ProfileResults& results, std::vector<Finding> motifs)
      : results_(results),
        input_(results.input),
        motifs_(std::move(motifs)),
        samples_(input_.series.values.size()),
        series_(trace_of(samples_, [&](std::int64_t i) { return input_.value(i); })),
        distances_(trace_of(std::ssize(results.profile.distance),
                            [&](std::int64_t i) { return results.profile.distance[i]; })),
        above_(series_box, samples_ - 1, {&series_}),
        below_(profile_box, samples_ - 1, {&distances_}),
        canvas_(static_cast<int>(canvas_width), motifs_.empty() ? 450 : 640, title()) {}

  std::string draw() {
    canvas_.text(panel_left, 22, title());
    canvas_.text(panel_left, profile_box.top - 8,
                 results_.profile.raw ? "Raw distance to the nearest window"
                                      : "Distance to the nearest window");
    canvas_.frame(above_);
    canvas_.frame(below_);
    draw_shared_axis();
    canvas_.line(above_, series_, ink, 0.8);
    canvas_.line(below_, distances_, ink, 0.8);
    mark_findings();
    if (!motifs_.empty()) draw_pair(motifs_.front());
    return canvas_.finish();
  }

 private:
  std::string title() const {
    const std::string& name = input_.series.column;
    return concat(name.empty() ? "Series" : svg::shortened(name, 40), ": ", samples_,
                  " samples, window ", input_.window);
  }

  double label_width(std::int64_t index) const {
    if (!input_.labelled()) return 0;
    const std::size_t letters = std::min(input_.series.labels[index].size(), longest_label + 1);
    return letter_width * static_cast<double>(letters);
  }

  /// As many ticks as leave room for their labels. The outer two labels may be moved inward.
  std::vector<std::int64_t> ticks() const {
    for (int count = input_.labelled() ? 6 : 10;; --count) {
      std::vector<std::int64_t> indices = below_.indices(count);
      const auto collide = [&](std::int64_t a, std::int64_t b) {
        return label_middle(b) - label_middle(a) < (label_width(a) + label_width(b)) / 2 + 10;
      };
      if (count == 1 || std::ranges::adjacent_find(indices, collide) == indices.end())
        return indices;
    }
  }

  double label_middle(std::int64_t index) const {
    const double margin = label_width(index) / 2 + 2;
    return std::clamp(below_.x(index), margin, canvas_width - margin);
  }

  void draw_shared_axis() {
    const double base = profile_box.bottom();
    for (const std::int64_t index : ticks()) {
      const double x = below_.x(index);
      canvas_.rule(x, base, x, base + 5, "#666");
      canvas_.text(x, base + 18, concat(index), "middle", "#666");
      if (!input_.labelled()) continue;
      canvas_.text(label_middle(index), base + 33,
                   svg::shortened(input_.series.labels[index], longest_label), "middle", "#666");
    }
  }

  void mark(std::int64_t index, const std::string& name, std::string_view colour) {
    const double x = above_.x(index);
    const double span = std::max(2.0, above_.x(index + input_.window - 1) - x);
    canvas_.band({x, series_box.top, span, series_box.height}, colour, 0.3);
    const double distance = results_.profile.distance[index];
    if (std::isfinite(distance)) canvas_.dot(x, below_.y(distance), colour);
    // A name that would cover another goes a line higher, or is left out.
    for (std::size_t line = 0; line < named_.size(); ++line) {
      const double middle = x + span / 2;
      if (std::ranges::any_of(named_[line],
                              [&](double other) { return std::abs(other - middle) < 22; }))
        continue;
      named_[line].push_back(middle);
      return canvas_.text(middle, series_box.top - 4 - 12 * static_cast<double>(line), name,
                          "middle", colour);
    }
  }

  void mark_findings() {
    double legend = series_box.right();
    const auto explain = [&](std::string_view text, std::string_view colour) {
      canvas_.text(legend, 22, text, "end", colour);
      legend -= 7 * static_cast<double>(text.size()) + 14;
    };
    for (std::size_t k = 0; k < std::min(most_marks, results_.discords.size()); ++k) {
      if (k == 0) explain("D: discord", discord_colour);
      mark(results_.discords[k].index, concat('D', k + 1), discord_colour);
    }
    for (std::size_t k = 0; k < std::min(most_marks, motifs_.size()); ++k) {
      if (k == 0) explain("M: motif", motif_colour);
      mark(motifs_[k].index, concat('M', k + 1), motif_colour);
      if (results_.profile.self_join) mark(motifs_[k].neighbor, concat('M', k + 1), motif_colour);
    }
    if (!results_.regimes) return;
    const std::vector<std::int64_t>& boundaries = results_.regimes->boundaries;
    for (std::size_t k = 0; k < std::min(most_marks, boundaries.size()); ++k) {
      if (k == 0) explain("| regime boundary", regime_colour);
      for (const svg::Box& box : {series_box, profile_box}) {
        canvas_.band({above_.x(boundaries[k]) - 1, box.top, 2, box.height}, regime_colour, 1);
      }
    }
  }

  void draw_pair(const Finding& motif) {
    const bool raw = results_.profile.raw;
    const svg::Trace first = window_trace(input_, motif.index, raw);
    const svg::Trace second = window_trace(results_.neighbors, motif.neighbor, raw);
    const svg::Axes axes(pair_box, input_.window - 1, {&first, &second});
    const double above = pair_box.top - 8;
    canvas_.text(panel_left, above,
                 concat("Motif 1, ", raw ? "raw" : "z-normalised", ": distance ",
                        significant(motif.distance, 4)));
    canvas_.text(panel_left + 580, above, short_place(input_, motif.index), "end", motif_colour);
    canvas_.text(pair_box.right(), above, short_place(results_.neighbors, motif.neighbor), "end",
                 neighbor_colour);
    canvas_.frame(axes);
    for (const std::int64_t k : axes.indices(10))
      canvas_.text(axes.x(k), pair_box.bottom() + 16, concat(k), "middle", "#666");
    canvas_.line(axes, first, motif_colour, 2.2);
    canvas_.line(axes, second, neighbor_colour, 1.4);
  }

  const ProfileResults& results_;
  const WindowedSeries& input_;
  std::vector<Finding> motifs_;
  std::int64_t samples_;
  svg::Trace series_;
  svg::Trace distances_;
  svg::Axes above_;
  svg::Axes below_;
  svg::Canvas canvas_;
  std::array<std::vector<double>, 2> named_;  ///< Where names stand, on each of two lines.
};

}  // namespace

std::string as_svg(const ProfileResults& results) {
  // The best pair is drawn even if no motif was asked for.
  std::vector<Finding> pairs(results.motifs.begin(), results.motifs.end());
  return Plot(results, pairs.empty() ? motifs(results.profile, 1) : pairs).draw();
}

}  // namespace locum::cli
