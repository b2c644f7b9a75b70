// The matrix profile of a series that is still arriving. It runs on the calling thread.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "locum/export.hpp"
#include "locum/findings.hpp"

namespace locum {

struct StreamOptions {
  std::int64_t window = 0;                  ///< Samples in a window: at least 3.
  std::optional<std::int64_t> history{};    ///< Samples to keep, from a window up. Unset, all.
  std::optional<std::int64_t> exclusion{};  ///< As in `ProfileOptions`.
  std::int64_t neighbors = 1;               ///< How many of the nearest each window keeps.
  bool raw = false;                         ///< Plain distance, in place of z-normalised.
  double p = 2;                             ///< The order of a raw distance: 1 is Manhattan.
};

/// What a stream holds, as its functions of the same names give it.
struct StreamState {
  std::int64_t first = 0;
  std::vector<double> samples{};
  std::vector<bool> constant{};  ///< May be empty. Equal samples are constant whatever it says.
  Neighbors nearest{};
  Neighbors left{};  ///< If its distances are left out, they are measured.
};

/// Indices count from the first sample that the stream ever took. A window is compared with all
/// that are in the history with it, and keeps a neighbour that has since left. Functions throw
/// `Error`. Only one thread may use a stream at a time.
class LOCUM_API Stream {
 public:
  explicit Stream(const StreamOptions& options);
  /// Goes on from an earlier stream, or from a series whose profile is known.
  Stream(const StreamOptions& options, const StreamState& state);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  /// Takes a sample, which is a gap if it is not finite. Returns the window that it completes,
  /// whose index is negative while there is none, and the nearest earlier window, or -1 and
  /// infinity. With `constant`, that window counts as constant unless it has a gap.
  Finding push(double sample, bool constant = false);
  /// The same for each of `samples`. If the call is stopped, those taken so far stay.
  Neighbors push(std::span<const double> samples, const Control& control = {});

  /// The index of the oldest sample in the history, and of the oldest window.
  std::int64_t first() const;
  /// The history, oldest first.
  std::vector<double> samples() const;
  /// For each window in the history, whether it counts as constant.
  std::vector<bool> constant() const;
  /// For each window in the history, its `neighbors` nearest in a row, the nearest first.
  Neighbors nearest();
  /// For each window in the history, the nearest earlier one.
  Neighbors left() const;

 private:
  class Impl;
  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace locum
