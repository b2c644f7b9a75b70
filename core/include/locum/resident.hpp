// Immutable arrays that stay on a device between calls, and survive its loss.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "locum/array.hpp"
#include "locum/export.hpp"
#include "locum/report.hpp"
#include "locum/runtime.hpp"

namespace locum {

namespace detail {
class ResidentState;
using Holding = ResidentState;  // The first release's name.
}  // namespace detail

/// A dense array in C order, from `Runtime::upload` or a kernel, or a view of one. Copies share it,
/// any thread may use it, and it keeps its runtime alive. A kernel's result stays on its device if
/// an operand was resident there; otherwise it is on the host from the start.
class LOCUM_API Resident : public Layout {
 public:
  // Copied even when moved from, so that there is no empty state.
  Resident(const Resident&) = default;
  Resident& operator=(const Resident&) = default;

  /// The elements, dense and in C order. They are brought to the host or rebuilt if need be, and
  /// then kept for as long as this array or a copy of it lives. Throws `Error`.
  ArrayView view(const Control& control = {}) const;

  /// Like `view`. Throws `Error` unless `T` is the element type.
  template <Element T>
  std::span<const T> values() const {
    return {view().data<T>(), static_cast<std::size_t>(size())};
  }
  /// The only element. Throws `Error` if there are more or none, or `T` is not its type.
  template <Element T>
  T item() const {
    require_one_element();
    return values<T>().front();
  }

  // These four make views, which move no data and keep the whole array alive. They throw `Error`.

  /// `count` indices of `axis`, from `first` on and `step` apart. The step may be negative.
  Resident slice(std::size_t axis, std::int64_t first, std::int64_t count,
                 std::int64_t step = 1) const;
  /// One length may be -1, for what is left. It fails if no strides can give the new shape, as
  /// after a transpose; `evaluate` then makes a dense copy on the device.
  Resident reshape(const Dims& shape) const;
  /// The axes in this order, or by default reversed.
  Resident transpose(const Dims& axes = {}) const;
  Resident broadcast_to(const Dims& shape) const;

  /// The id of the device that holds the array now; empty if none does.
  std::string device() const;
  /// The call that made the array, followed by what it took to read or rebuild it.
  Report report() const;

 private:
  friend class detail::ResidentState;
  Resident(const Layout& layout, std::shared_ptr<detail::ResidentState> state);
  void require_one_element() const;

  std::shared_ptr<detail::ResidentState> state_;
};

/// A kernel's operand: a vector, span, view or `Array` in the caller's memory, or a `Resident`.
class Input : public Layout {
 public:
  Input(const ArrayView& view) : Layout(view), data_(view.data()) {}
  template <class Viewable>
  requires std::convertible_to<const Viewable&, ArrayView> Input(const Viewable& array)
      : Input(ArrayView(array)) {}
  Input(const Resident& array) : Layout(array), resident_(array) {}

  /// Null for the caller's memory.
  const Resident* resident() const { return resident_ ? &*resident_ : nullptr; }
  /// The elements on the host. A resident array is read for this.
  ArrayView view(const Control& control = {}) const {
    return resident_ ? resident_->view(control) : ArrayView(data_, *this);
  }

 private:
  const void* data_ = nullptr;
  std::optional<Resident> resident_;
};

}  // namespace locum
