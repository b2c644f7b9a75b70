// Checks that the time-series functions share.
#pragma once

#include "locum/kernel.hpp"
#include "locum/matrix_profile.hpp"

namespace locum::mp {

/// The elements of a real series that holds at least one window, on the host.
ArrayView checked_series(Job& job, const Input& series, const char* name, std::int64_t window,
                         const Control& control);

/// The rows of an array, each such a series, laid end to end.
class SeriesRows {
 public:
  SeriesRows(Job& job, const Input& array, const char* name, std::int64_t window,
             const Control& control);

  const ArrayView& joined() const { return joined_; }
  std::int64_t count() const { return joined_.size() / length_; }
  std::int64_t length() const { return length_; }

 private:
  std::int64_t length_ = 1;
  Array dense_;
  ArrayView joined_;
};

/// What is wrong with a profile that the caller may have filled or changed, if anything.
Fault check_profile(const Profile& profile);
/// The same, for one that must cover its series from the start.
Fault check_whole_profile(const Profile& profile);

/// Throws the error for a bad argument, if there is a fault.
void require(const Fault& fault);
Fault check_count(std::int64_t count, const char* of);

}  // namespace locum::mp
