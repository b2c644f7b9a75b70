// Compact storage for a table's times or labels.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace locum::cli {

/// A table's times or labels, one for each row, as typed. Each is stored as its difference from the
/// one before, so a time costs about five bytes.
class Labels {
 public:
  std::string name;  ///< The column's, or empty.

  void push_back(std::string_view label);
  bool empty() const { return size_ == 0; }
  /// Quickest in rising order. Not for several threads at once.
  const std::string& operator[](std::int64_t row) const;

 private:
  static constexpr std::int64_t group_size = 128;

  /// For each label: how many bytes it shares with the one before, its other bytes, and a zero.
  std::vector<std::string> groups_;
  std::string open_group_;
  std::string last_;
  std::int64_t size_ = 0;

  mutable std::int64_t decoded_row_ = -1;
  mutable std::size_t decoded_end_ = 0;
  mutable std::string decoded_;
};

}  // namespace locum::cli
