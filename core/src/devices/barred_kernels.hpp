// The users' kernels that must not run in the host's process.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "base/failure.hpp"

namespace locum::detail {

/// For each such kernel's key, how it failed. Any thread may use it.
class BarredKernels {
 public:
  void add(const std::string& key, const Failure& failure) {
    const std::lock_guard lock(mutex_);
    failures_[key] = failure;
  }
  void remove(const std::string& key) {
    const std::lock_guard lock(mutex_);
    failures_.erase(key);
  }
  std::optional<Failure> find(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = failures_.find(key);
    return found == failures_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Failure> failures_;
};

}  // namespace locum::detail
