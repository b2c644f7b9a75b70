// Names a device in LOCUM_BACKEND.
#pragma once

#include <optional>

#include "devices/backend.hpp"

namespace locum::detail {

struct Selector {
  /// `text` is folded. Throws `Error` for an unknown backend.
  static Selector parse(const std::string& text,
                        std::span<const std::unique_ptr<Backend>> backends);

  /// An entry may join several with `+`.
  static std::vector<Selector> parse_entry(const std::string& text,
                                           std::span<const std::unique_ptr<Backend>> backends);

  bool is_auto() const { return backend == nullptr; }

  /// The first device that matches and that `wanted` accepts. A bare backend gives its GPUs and
  /// accelerators first. If nothing matches at all, `skip` is told.
  Device* find(const std::function<bool(Device&)>& wanted, Monitor& monitor,
               const SkipHandler& skip) const;

  std::string text{};
  Backend* backend = nullptr;
  std::optional<std::size_t> index{};
  std::optional<DeviceType> type{};
  std::string name_part{};
  bool joins_previous = false;
};

}  // namespace locum::detail
