#include "profile_output.hpp"

#include <nlohmann/json.hpp>

#include "locum/text.hpp"

namespace locum::cli {
namespace {

using detail::concat;
using Json = nlohmann::ordered_json;

Json as_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& one : findings) {
    list.push_back({{"index", one.index}, {"neighbor", one.neighbor}, {"distance", one.distance}});
  }
  return list;
}

}  // namespace

std::string as_summary(const Analysis& analysis) {
  const Series& series = analysis.series;
  std::string text =
      concat(series.column.empty() ? "" : printable(series.column) + ": ", series.values.size(),
             " samples, ", series.gaps, " gaps, window ", analysis.profile.window, "\n\n");
  std::vector<std::vector<std::string>> rows{{"", "index", "neighbor", "distance"}};
  const auto add = [&](const char* kind, const std::vector<Finding>& findings) {
    for (int rank = 0; const Finding& one : findings) {
      rows.push_back({concat(kind, ' ', ++rank), concat(one.index), concat(one.neighbor),
                      significant(one.distance, 10)});
    }
  };
  add("motif", analysis.motifs);
  add("discord", analysis.discords);
  text += rows.size() > 1 ? table(rows) : "No findings.\n";
  return concat(text, "\nRan on ", where_and_when(analysis.profile.report), ".\n");
}

std::string as_json(const Analysis& analysis) {
  const Json json{{"samples", analysis.series.values.size()},
                  {"gaps", analysis.series.gaps},
                  {"window", analysis.profile.window},
                  {"motifs", as_json(analysis.motifs)},
                  {"discords", as_json(analysis.discords)},
                  {"report", Json::parse(to_json(analysis.profile.report))}};
  return json.dump(2) + '\n';
}

void write_csv(const Analysis& analysis, OutputFile& file, const Context& context) {
  const Profile& profile = analysis.profile;
  file.write("index,distance,neighbor\n");
  for (std::size_t i = 0; i < profile.distance.size(); ++i) {
    context.throw_if_interrupted();
    file.write(concat(i, ',', profile.distance[i], ',', profile.neighbor[i], '\n'));
  }
}

}  // namespace locum::cli
