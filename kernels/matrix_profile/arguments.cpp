// Checks of series, and of profiles that a caller may have changed.
#include "matrix_profile/arguments.hpp"

#include <utility>

#include "internal/layouts.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum::mp {
namespace {

using detail::concat;

ArrayView checked_elements(Job& job, const Input& array, const char* name, std::int64_t window,
                           const Control& control) {
  if (array.dtype() == DType::c64 || array.dtype() == DType::c128) {
    job.reject(concat(name, " must be real, and is ", to_string(array.dtype())));
  }
  if (window < 3) job.reject(concat("the window is ", window, ", and must be at least 3"));
  if (const std::int64_t length = array.shape()[array.rank() - 1]; window > length) {
    job.reject(concat("the window of ", window, " does not fit ", name, ", which has ", length,
                      " samples"));
  }
  const ArrayView view = array.view(control);
  if (view.data() == nullptr && view.size() > 0) job.reject(concat(name, " is a null pointer"));
  return view.dtype() == DType::boolean ? detail::viewed_as(view, DType::u8) : view;
}

}  // namespace

ArrayView checked_series(Job& job, const Input& series, const char* name, std::int64_t window,
                         const Control& control) {
  if (series.rank() != 1) {
    job.reject(
        concat(name, " must have one dimension, and has the shape ", to_string(series.shape())));
  }
  return checked_elements(job, series, name, window, control);
}

SeriesRows::SeriesRows(Job& job, const Input& array, const char* name, std::int64_t window,
                       const Control& control)
    : joined_(std::as_const(dense_).view()) {
  if (array.rank() != 1 && array.rank() != 2) {
    job.reject(concat(name, " must have one or two dimensions, and has the shape ",
                      to_string(array.shape())));
  }
  ArrayView rows = checked_elements(job, array, name, window, control);
  length_ = rows.shape()[rows.rank() - 1];
  if (!rows.contiguous()) {
    dense_ = Array(rows.dtype(), rows.shape());
    copy(rows, dense_);
    rows = std::as_const(dense_).view();
  }
  joined_ = ArrayView(rows.data(), Layout(rows.dtype(), {rows.size()}));
}

Fault check_profile(const Profile& profile) {
  const std::size_t rows = profile.distance.size();
  const std::size_t sides = profile.left.distance.empty() ? 0 : rows;
  const auto has = [](const Neighbors& part, std::size_t size) {
    return part.distance.size() == size && part.neighbor.size() == size;
  };
  if (!has(profile, rows) || !has(profile.left, sides) || !has(profile.right, sides) ||
      (!profile.constant.empty() && profile.constant.size() != rows)) {
    return "the profile's arrays differ in length";
  }
  constexpr std::int64_t most = std::int64_t{1} << 56;
  if (rows > 0 && (profile.window < 3 || profile.window > most)) {
    return concat("the profile's window is ", profile.window);
  }
  if (profile.first < 0 || profile.first > most) {
    return concat("the profile starts at row ", profile.first);
  }
  return std::nullopt;
}

Fault check_whole_profile(const Profile& profile) {
  if (Fault fault = check_profile(profile)) return fault;
  if (profile.first > 0) {
    return concat("the profile starts at row ", profile.first, "; merge all its parts first");
  }
  return std::nullopt;
}

void require(const Fault& fault) {
  if (fault) throw Error(Outcome::bad_argument, *fault);
}

Fault check_count(std::int64_t count, const char* of) {
  return count < 0 ? concat("cannot find ", count, ' ', of) : Fault();
}

}  // namespace locum::mp
