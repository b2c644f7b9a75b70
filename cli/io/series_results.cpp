// Finds a series' flat stretches, and a window's neighbours.
#include "io/series_results.hpp"

#include <cmath>

namespace locum::cli {
namespace {

template <class T>
std::vector<FlatStretch> flat_stretches(std::span<const T> values, std::int64_t window) {
  std::vector<FlatStretch> found;
  std::int64_t first = 0;
  for (std::int64_t end = 1; end <= std::ssize(values); ++end) {
    if (end < std::ssize(values) && values[end] == values[first]) continue;
    if (end - first >= window && std::isfinite(std::real(values[first])))
      found.push_back({first, end - 1});
    first = end;
  }
  return found;
}

}  // namespace

WindowedSeries::WindowedSeries(const Series& read, std::int64_t length)
    : series(read), window(length), flat(with_type(read.values.dtype(), [&]<class T>(T) {
        return flat_stretches(read.values.values<T>(), length);
      })) {}

void WindowedSeries::add_flat_stretches(const WindowedSeries& other) {
  std::vector<FlatStretch> all;
  std::ranges::merge(flat, other.flat, std::back_inserter(all), {}, &FlatStretch::first,
                     &FlatStretch::first);
  flat.clear();
  for (const FlatStretch& next : all) {
    if (flat.empty() || flat.back().last < next.first) flat.push_back(next);
    flat.back().last = std::max(flat.back().last, next.last);
  }
}

double WindowedSeries::value(std::int64_t index) const {
  return with_type(series.values.dtype(), [&]<class T>(T) {
    return static_cast<double>(
        std::real(static_cast<const T*>(series.values.view().data())[index]));
  });
}

bool WindowedSeries::touches_flat(std::int64_t index) const {
  const auto next = std::ranges::lower_bound(flat, index, {}, &FlatStretch::last);
  return next != flat.end() && next->first < index + window;
}

std::vector<Match> ProfileResults::neighbors_of(std::int64_t index) const {
  if (layers.empty() || !columns.empty()) return {};
  std::vector<Match> found{{profile.neighbor[index], profile.distance[index]}};
  for (const Neighbors& next : layers)
    found.push_back({next.neighbor[index], next.distance[index]});
  std::erase_if(found, [](const Match& one) { return one.index < 0; });
  return found;
}

}  // namespace locum::cli
