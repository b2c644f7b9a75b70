// Kernels of your own, in OpenCL C 1.2. They run on the OpenCL devices, and the CPU stands in.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "locum/array.hpp"
#include "locum/export.hpp"
#include "locum/group_range.h"
#include "locum/report.hpp"
#include "locum/resident.hpp"
#include "locum/runtime.hpp"

// NOLINTBEGIN(bugprone-forwarding-reference-overload): each is constrained to arrays.
namespace locum {

/// For a `global` pointer: a new array of zeros, which comes back in `Launch::outputs`.
struct Output : Layout {
  Output(const Dims& shape, DType dtype) : Layout(dtype, shape) {}
};

/// For a `local` pointer: `count` elements, and `per_item` more for each work-item of a group.
struct Local {
  std::int64_t count = 0;
  std::int64_t per_item = 0;
};

namespace detail {

/// A vector or span of structs or of `std::array`s, whose elements a view cannot name.
template <class Range>
concept Records =
    std::ranges::contiguous_range<Range> && std::is_class_v<std::ranges::range_value_t<Range>> &&
    std::is_trivially_copyable_v<std::ranges::range_value_t<Range>> &&
    !Element<std::ranges::range_value_t<Range>>;

/// An array of `std::array`s is a matrix, and one of structs is its bytes.
template <Records Range>
auto view_of_records(Range&& records) {
  using Record = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
  using View = std::conditional_t<std::is_const_v<Record>, ArrayView, MutableView>;
  DType dtype = DType::u8;
  if constexpr (requires {
                  requires Element<std::tuple_element_t<0, std::remove_const_t<Record>>>;
                }) {
    dtype = dtype_of<std::tuple_element_t<0, std::remove_const_t<Record>>>;
  }
  const std::int64_t width = static_cast<std::int64_t>(sizeof(Record)) / size_of(dtype);
  return View(std::ranges::data(records), Layout(dtype, {std::ranges::ssize(records), width}));
}

}  // namespace detail

/// What the caller passes for one parameter. It does not own an array.
class Argument {
 public:
  using Value = std::variant<std::int64_t, std::uint64_t, double, std::complex<double>, ArrayView,
                             MutableView, Resident, Output, Local>;

  template <std::signed_integral T>
  Argument(T number) : value_(std::int64_t{number}) {}
  template <std::unsigned_integral T>
  Argument(T number) : value_(std::uint64_t{number}) {}
  template <std::floating_point T>
  Argument(T number) : value_(static_cast<double>(number)) {}
  template <class T>
  Argument(std::complex<T> number) : value_(std::complex<double>(number)) {}
  Argument(const Resident& array) : value_(array) {}
  Argument(const Output& output) : value_(output) {}
  Argument(const Local& local) : value_(local) {}

  /// A vector, span, view or `Array`. A kernel may write it unless it is const.
  template <class Viewable>
  requires std::convertible_to<Viewable&, ArrayView> Argument(Viewable&& array)
      : value_(std::in_place_type<std::conditional_t<std::convertible_to<Viewable&, MutableView>,
                                                     MutableView, ArrayView>>,
               array) {}
  template <detail::Records Range>
  Argument(Range&& records) : value_(detail::view_of_records(records)) {}

  const Value& value() const { return value_; }

 private:
  Value value_;
};

struct LaunchOptions {
  /// Work-items in 1 to 3 dimensions. The first size is `get_global_id(0)`'s.
  Dims global{};
  /// The size of a work-group, which must divide `global`. If it is empty, locum picks one.
  Dims local{};
  /// The work-groups may run in any number of launches, one after another.
  bool separable = false;
};

struct Launch {
  Report report{};
  std::vector<Resident> outputs{};  ///< One for each `Output`, in order.
};

/// Does a whole launch on the host. It gets the kernel's arguments without the `local` ones: dense
/// arrays, and for a number an array of no dimensions, or of one for a vector. It writes the
/// outputs in place. Any thread may call it, long after the launch.
using StandIn = std::function<void(const Dims& global, std::span<const MutableView> arguments)>;

struct KernelOptions {
  struct Example {
    LaunchOptions size{};
    std::vector<Argument> arguments{};  ///< The kernel keeps a copy of their arrays.
  };

  StandIn stand_in{};
  std::map<std::string, std::string> defines{};
  /// How far a device's floating-point results may be from the stand-in's, as a share of the
  /// largest in their array.
  std::optional<double> tolerance{};
  /// The launch that each device is proved on. Without it, the first real one serves.
  std::optional<Example> example{};
};

namespace detail {
class KernelState;
}

/// One kernel of a source. Copies share it, and any thread may call it, with any runtime.
class LOCUM_API Kernel {
 public:
  /// Reads the kernel's parameters, and touches no device. Throws `Error`.
  Kernel(std::string_view source, std::string_view name, const KernelOptions& options = {});

  /// Throws `Error`, and then the caller's arrays are as they were.
  Launch operator()(Runtime& runtime, const LaunchOptions& options,
                    std::span<const Argument> arguments, const Control& control = {}) const;
  Launch operator()(Runtime& runtime, const LaunchOptions& options,
                    std::initializer_list<Argument> arguments, const Control& control = {}) const {
    return (*this)(runtime, options, std::span(arguments.begin(), arguments.size()), control);
  }

 private:
  friend class detail::KernelState;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::KernelState> state_;
};

// The rest is for locum's own bindings, and for the code that locum_add_kernels generates.
namespace detail {

struct ParameterUse {
  std::string name;
  std::optional<DType> dtype;
  bool by_value, written, local;
};
LOCUM_API std::vector<ParameterUse> parameters_of(const Kernel& kernel);

/// `source` is preprocessed, and `compiled` is its kernel `name` as the host's compiler built it.
LOCUM_API Kernel compiled_kernel(std::string_view source, std::string_view name,
                                 locum_compiled_kernel compiled,
                                 std::optional<double> tolerance = {});

/// Whether `Given` may hold elements of `T`, as far as its type shows. `T` is void for a struct.
template <class Given, class T>
concept MayHold = std::is_void_v<T> || !std::ranges::range<Given> || Records<Given> ||
                  dtype_of<std::ranges::range_value_t<Given>> == dtype_of<T> ||
                  std::same_as<std::ranges::range_value_t<Given>, std::complex<T>>;

/// Arguments that the compiler checks: for a `const` or `constant` pointer to `T` or its vectors,
template <class T>
struct Reads : Argument {
  Reads(const Resident& array) : Argument(array) {}
  template <MayHold<T> Given>
  requires std::convertible_to<Given&, ArrayView> || Records<Given> Reads(Given&& array)
      : Argument(array) {}
};

/// for any other `global` pointer,
template <class T>
struct Writes : Argument {
  Writes(const Output& output) : Argument(output) {}
  template <MayHold<T> Given>
  requires std::convertible_to<Given&, MutableView> || Records<Given> Writes(Given&& array)
      : Argument(array) {}
};

/// and for a scalar. A vector is any `Argument`.
struct Number : Argument {
  template <class T>
  requires std::is_arithmetic_v<T> Number(T number) : Argument(number) {}
};

}  // namespace detail
}  // namespace locum
// NOLINTEND(bugprone-forwarding-reference-overload)
