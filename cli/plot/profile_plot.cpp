// `profile --plot`: the series over its profile and arc curve, and each finding close up.
#include "io/terminal.hpp"
#include "locum/text.hpp"
#include "plot/plots.hpp"
#include "plot/sheet.hpp"

namespace locum::cli {
namespace {

using detail::concat;

class ProfilePlot {
 public:
  explicit ProfilePlot(const ProfileResults& results)
      : results_(results),
        series_(results.input.series),
        profile_(results.profile),
        sheet_(series_, concat(short_name(series_), ": ", series_.values.size(),
                               " samples, window ", profile_.window)),
        above_(sheet_.add_tall_panel("", series_.values)),
        below_(sheet_.add_panel(
            profile_.raw ? "Raw distance to the nearest window" : "Distance to the nearest window",
            profile_.distance)) {}

  std::string draw() {
    // The best pair is drawn even if no motif was asked for.
    std::vector<Finding> pairs(results_.motifs.begin(), results_.motifs.end());
    if (pairs.empty()) pairs = motifs(profile_, 1);
    if (results_.regimes) add_regimes(*results_.regimes);
    if (results_.chain && !results_.chain->empty()) add_chain(*results_.chain);
    // Each kind has half of the room for close-ups, and whatever the other leaves.
    const std::size_t room = Sheet::most_close_ups - close_ups_.size();
    add_findings(results_.discords, "discord", colours::red,
                 room - std::min(pairs.size(), room / 2));
    add_findings(pairs, "motif", colours::blue, room);
    return sheet_.finish(close_ups_, profile_.raw);
  }

 private:
  void mark(std::int64_t index, const std::string& name, std::string_view colour) {
    sheet_.mark(above_, index, profile_.window, name, colour);
    sheet_.dot(below_, index, profile_.distance[index], colour);
  }

  CloseUp::Line line(const std::string& name, const Series& series, std::int64_t index) const {
    return {concat(name, " at ", short_place(series, index)),
            window_of(series.values, index, profile_.window, profile_.raw)};
  }

  void add_findings(const std::vector<Finding>& findings, std::string_view kind,
                    std::string_view colour, std::size_t close_ups) {
    const char letter = kind == "motif" ? 'M' : 'D';
    if (!findings.empty()) sheet_.explain(concat(letter, ": ", kind), colour);
    for (std::size_t k = 0; k < std::min(Sheet::most_marks, findings.size()); ++k) {
      const Finding& one = findings[k];
      mark(one.index, concat(letter, k + 1), colour);
      if (letter == 'M' && profile_.self_join) mark(one.neighbor, concat(letter, k + 1), colour);
      if (k >= close_ups) continue;
      close_ups_.push_back({line(concat(letter, kind.substr(1), ' ', k + 1), series_, one.index),
                            line("Neighbour", results_.neighbors.series, one.neighbor), colour,
                            concat("distance ", significant(one.distance, 4))});
    }
  }

  /// A long chain is marked at even steps, from its first window to its last.
  void add_chain(const std::vector<std::int64_t>& chain) {
    sheet_.explain("C: chain", colours::purple);
    const std::size_t count = std::min(Sheet::most_marks, chain.size());
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t link = k * (chain.size() - 1) / std::max<std::size_t>(count - 1, 1);
      mark(chain[link], concat('C', link + 1), colours::purple);
    }
    close_ups_.push_back({line("Chain's end", series_, chain.back()),
                          line("Its start", series_, chain.front()), colours::purple,
                          concat(chain.size(), " windows")});
  }

  void add_regimes(const Regimes& regimes) {
    sheet_.add_panel("Arc curve: low where few neighbours lie on opposite sides",
                     regimes.arc_curve);
    for (std::size_t k = 0; k < std::min(Sheet::most_marks, regimes.boundaries.size()); ++k) {
      if (k == 0) sheet_.explain("| regime boundary", colours::green);
      sheet_.divide(regimes.boundaries[k], colours::green);
    }
  }

  const ProfileResults& results_;
  const Series& series_;
  const Profile& profile_;
  Sheet sheet_;
  const svg::Axes& above_;
  const svg::Axes& below_;
  std::vector<CloseUp> close_ups_;
};

}  // namespace

std::string as_svg(const ProfileResults& results) { return ProfilePlot(results).draw(); }

}  // namespace locum::cli
