// Compares an array as a device wrote it with the stand-in's.
#pragma once

#include "user/plan.hpp"

namespace locum::user {

/// Where the numbers of each dtype lie in a parameter's elements. Padding may hold anything.
struct Fields {
  std::int64_t stride = 0;
  std::map<DType, std::vector<std::int64_t>> offsets{};
};

Fields fields_of(const Signature& kernel, const Plan& plan, std::size_t parameter);

/// Rows of bytes that hold elements of one parameter.
class Comparison {
 public:
  /// What the stand-in wrote when its inputs were changed by a rounding error.
  struct Nudged {
    ArrayView row;
    double largest_input;
  };

  /// What the kernel does to its numbers.
  struct Leeway {
    std::optional<double> tolerance;
    bool uses_floats;
    std::int64_t terms;  ///< How many floats it may add to one element, one after another.
  };

  /// `before` is what the rows started from, or null for zeros.
  Comparison(Fields fields, const Leeway& leeway, const void* before)
      : fields_(std::move(fields)), leeway_(leeway), before_(before) {}

  /// Where `nudged` shows that the results are sensitive to rounding, it allows for that.
  Fault compare(const ArrayView& got, const ArrayView& expected,
                const std::optional<Nudged>& nudged = std::nullopt) const;
  bool agree_in_any_order(const ArrayView& got, const ArrayView& expected) const;

 private:
  /// How far a number may be off, and how many may be off by more.
  struct Allowance {
    double gap = 0;
    std::int64_t strays = 0;
  };
  template <class T>
  class Column;

  template <class Visit>
  void for_each_column(const ArrayView& expected, const Visit& visit) const;
  template <class T>
  Allowance allowance(const Column<T>& column, const ArrayView& expected,
                      const std::optional<Nudged>& nudged) const;

  Fields fields_;
  Leeway leeway_;
  const void* before_;
};

/// Whether `row` differs from `before`, which is null for zeros.
bool has_changed(const ArrayView& row, const void* before);

}  // namespace locum::user
