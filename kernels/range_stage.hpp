// A stage whose work is a run of like items.
#pragma once

#include <algorithm>

#include "locum/kernel.hpp"

namespace locum::detail {

/// A stage of like items that own disjoint outputs, cut into runs.
class RangeStage : public Stage {
 public:
  const Program& program() const final { return program_; }
  bool done() const final { return started_ && first_ == items_; }
  Work remaining() const final {
    const auto left = static_cast<double>(items_ - first_);
    return {left * each_.operations, left * each_.bytes};
  }

  void cut(const Work& limit, Task& task) final {
    const double fit = std::min(limit.operations / each_.operations, limit.bytes / each_.bytes);
    count_ = items_ - first_;
    if (fit < static_cast<double>(count_)) {
      count_ = std::max<std::int64_t>(1, static_cast<std::int64_t>(fit));
    }
    task.operations = static_cast<double>(count_) * each_.operations;
    describe(first_, count_, task);
  }

  void advance() final {
    first_ += count_;
    started_ = true;
  }

 protected:
  /// `each` is the work of one item. With no items there is still one task, so a device is named.
  RangeStage(const Program& program, std::int64_t items, const Work& each)
      : program_(program), items_(items), each_(each) {}

  virtual void describe(std::int64_t first, std::int64_t count, Task& task) = 0;

 private:
  const Program& program_;
  std::int64_t items_;
  Work each_;
  std::int64_t first_ = 0;
  std::int64_t count_ = 0;
  bool started_ = false;
};

}  // namespace locum::detail
