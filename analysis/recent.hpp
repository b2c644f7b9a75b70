// The latest values of a sequence, side by side in memory so that loops over them vectorise.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace locum::analysis {

/// Indexed by age: the newest value is at 0.
template <class T>
class Recent {
 public:
  /// Adds a value, and forgets the oldest if there would be more than `most`.
  void push(const T& value, std::int64_t most) {
    if (newest_ == 0) {
      std::vector<T> roomy(static_cast<std::size_t>(2 * size_ + 16));
      std::copy_n(store_.begin(), size_, roomy.end() - size_);
      store_ = std::move(roomy);
      newest_ = size_ + 16;
    }
    store_[static_cast<std::size_t>(--newest_)] = value;
    size_ = std::min(size_ + 1, most);
  }

  std::int64_t size() const { return size_; }
  T* data() { return store_.data() + newest_; }
  const T* data() const { return store_.data() + newest_; }
  T& operator[](std::int64_t age) { return data()[age]; }
  const T& operator[](std::int64_t age) const { return data()[age]; }

 private:
  std::vector<T> store_;
  std::int64_t newest_ = 0;
  std::int64_t size_ = 0;
};

}  // namespace locum::analysis
