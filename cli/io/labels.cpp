// Encodes and decodes labels as differences.
#include "io/labels.hpp"

#include <algorithm>

namespace locum::cli {

void Labels::push_back(std::string_view label) {
  const std::string_view start = label.substr(0, 255);
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(start, last_).in1 - start.begin());
  open_group_ += static_cast<char>(shared);
  open_group_ += label.substr(shared);
  open_group_ += '\0';
  last_ = start;
  if (++size_ % group_size == 0) {
    groups_.push_back(open_group_);  // A copy has no spare capacity.
    open_group_.clear();
    last_.clear();
  }
}

const std::string& Labels::operator[](std::int64_t row) const {
  const std::int64_t group = row / group_size;
  const std::string& bytes = group < std::ssize(groups_) ? groups_[group] : open_group_;
  if (decoded_row_ > row || decoded_row_ < group * group_size) {
    decoded_row_ = group * group_size - 1;
    decoded_end_ = 0;
  }
  for (; decoded_row_ < row; ++decoded_row_) {
    decoded_.resize(static_cast<unsigned char>(bytes.at(decoded_end_)));
    const std::string_view rest = bytes.c_str() + decoded_end_ + 1;
    decoded_ += rest;
    decoded_end_ += rest.size() + 2;
  }
  return decoded_;
}

}  // namespace locum::cli
