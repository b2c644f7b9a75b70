// The reduction of an expression: its program, and what a line of it should hold.
#pragma once

#include "elementwise/code.hpp"
#include "reduce/check.hpp"

namespace locum::reduction {

struct FusedProgram {
  /// `scattered` says whether a line may run through several axes.
  FusedProgram(const Problem& problem, ew::Steps expression, bool scattered);
  FusedProgram(const FusedProgram&) = delete;
  FusedProgram& operator=(const FusedProgram&) = delete;

  ew::Steps steps;
  Program program;
};

/// Part of a line of an expression, computed by the reference.
class ExpectedLine {
 public:
  /// In the unit of a spot check's effort.
  static double cost_of_an_element(const ew::Steps& steps);

  /// `operands` are a task's. The part has `count` elements from `first` on.
  ExpectedLine(const ew::Steps& steps, std::span<const ArrayView> operands, std::int64_t line,
               std::int64_t first, std::int64_t count);

  Line line() const {
    return {static_cast<const std::byte*>(elements_.view().data()), elements_.dtype(), 1,
            elements_.size()};
  }
  const Doubt& doubt() const { return doubt_; }

 private:
  Array elements_;
  Doubt doubt_;
};

}  // namespace locum::reduction
