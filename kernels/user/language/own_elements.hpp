// Finds the arrays of which each work-item touches only the element that its own number gives.
//
// Such an output needs no pass to fill it with zeros, which would add half to a stencil's memory
// traffic: each work-item can start its element at zero, and store it as it leaves.
#pragma once

#include <span>

#include "signature.hpp"

namespace locum::user {

class OwnElements {
 public:
  OwnElements(const Outline& outline, const Signature& kernel);

  /// Whether every use of the parameter is `name[(z * height + y) * width + x]`, however that is
  /// written. `values` has, for each integer parameter, the argument of this launch.
  bool hold_for(std::size_t parameter, std::span<const std::int64_t, 3> global,
                std::span<const std::int64_t> values) const;

  /// One step of an index in postfix order.
  struct Step {
    enum class Kind { number, parameter, id, size, add, subtract, multiply } kind;
    std::int64_t value = 0;
  };
  using Formula = std::vector<Step>;

 private:
  /// The index of each use, for the parameters that are used in no other way.
  std::map<std::size_t, std::vector<Formula>> indices_;
};

}  // namespace locum::user
