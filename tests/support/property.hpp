// Seeded, quick property tests. RapidCheck's headers are heavy, so only property.cpp has them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>

namespace locum::test {

/// Draws a property's inputs. RapidCheck shrinks them when the property fails.
struct Draw {
  /// From `low` to `high`, both included.
  static std::int64_t between(std::int64_t low, std::int64_t high);
  static bool coin() { return between(0, 1) == 1; }
  template <class T>
  static T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<std::int64_t>(choices.size()) - 1)];
  }
  /// Within two of a multiple of some tile's side, and from 1 to `high`.
  static std::int64_t near_an_edge(std::initializer_list<std::int64_t> tiles, std::int64_t high) {
    const std::int64_t tile = std::min(one_of(tiles), high);
    const std::int64_t edge = tile * between(1, std::min<std::int64_t>(high / tile, 5));
    return std::clamp<std::int64_t>(edge + between(-2, 2), 1, high);
  }
};

/// Runs `property`, which uses GoogleTest's own assertions, `count` times from a fixed seed.
void check_property(int count, const std::function<void()>& property);

}  // namespace locum::test
