// Gives each row of a pipe or a growing file as soon as it is whole.
#include "io/live_series.hpp"

#include <limits>

#include "io/column_choice.hpp"
#include "io/formats.hpp"
#include "locum/error.hpp"

namespace locum::cli {
namespace {

Source& as_text(Source& source, const ReadOptions& options) {
  if (opens_as_npy(source, options)) source.fail("is .npy, which cannot grow; give rows of text");
  return source;
}

}  // namespace

LiveSeries::LiveSeries(const std::string& path, const std::optional<std::string>& column,
                       std::stop_token stop, ReadOptions options)
    : options_(std::move(options)),
      source_(path, std::move(stop), true),
      rows_(as_text(source_, options_), options_, column.value_or(""), true),
      numbers_(source_, rows_.layout(), options_,
               choose_columns(source_, rows_.layout(),
                              std::vector(column ? 1 : 0, column.value_or("")), true)[0]) {}

std::optional<LiveSample> LiveSeries::next() {
  const Record* row = rows_.next();
  if (row == nullptr) return std::nullopt;
  if (!labels_) labels_.emplace(rows_.layout(), numbers_.index(), *row);
  LiveSample sample{std::numeric_limits<double>::quiet_NaN(), std::string(labels_->read(*row))};
  try {
    sample.value = numbers_.read(*row);
  } catch (const Error& error) {
    source_.warnings().push_back(std::string("took a gap for ") + error.what());
  }
  return sample;
}

}  // namespace locum::cli
