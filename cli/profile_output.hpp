// The forms that a profile's results take: a summary, JSON and CSV.
#pragma once

#include "context.hpp"

namespace locum::cli {

struct Analysis {
  const Series& series;
  Profile profile;
  std::vector<Finding> motifs{};
  std::vector<Finding> discords{};
};

std::string as_summary(const Analysis& analysis);
std::string as_json(const Analysis& analysis);
void write_csv(const Analysis& analysis, OutputFile& file, const Context& context);

}  // namespace locum::cli
