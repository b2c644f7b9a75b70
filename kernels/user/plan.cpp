// Matches a call's arguments to its kernel's parameters.
#include "user/plan.hpp"

#include <algorithm>
#include <numeric>

#include "addresses.hpp"
#include "locum/text.hpp"

namespace locum::user {
namespace {

constexpr std::int64_t most_local_bytes = std::int64_t{1} << 28;

void require_elements(const Parameter& parameter, const Layout& array) {
  using detail::concat;
  const bool pairs =
      parameter.lanes % 2 == 0 && ((array.dtype() == DType::c64 && parameter.dtype == DType::f32) ||
                                   (array.dtype() == DType::c128 && parameter.dtype == DType::f64));
  const bool as_bytes =
      array.dtype() == DType::boolean && parameter.dtype && size_of(*parameter.dtype) == 1;
  if (parameter.dtype && array.dtype() != *parameter.dtype && !pairs && !as_bytes) {
    throw Refusal(concat("takes elements of ", to_string(*parameter.dtype), ", and got ",
                         to_string(array.dtype())));
  }
  const std::int64_t bytes = array.size() * size_of(array.dtype());
  if (bytes % parameter.bytes != 0) {
    throw Refusal(
        concat("has elements of ", parameter.bytes, " bytes, and got ", bytes, " bytes in all"));
  }
}

std::optional<Input> as_input(const Argument& given) {
  return std::visit(
      []<class T>(const T& value) -> std::optional<Input> {
        if constexpr (std::convertible_to<T, Input>) return Input(value);
        return std::nullopt;
      },
      given.value());
}

bool same_elements(const ArrayView& a, const ArrayView& b) {
  const bool alike = a.contiguous() && b.contiguous()
                         ? a.size() == b.size()
                         : a.shape() == b.shape() && a.strides() == b.strides();
  return a.data() == b.data() && a.dtype() == b.dtype() && alike;
}

std::vector<std::intptr_t> addresses_in(const ArrayView& view) {
  std::vector all{reinterpret_cast<std::intptr_t>(view.data())};
  for (std::size_t axis = 0; axis < view.rank(); ++axis) {
    const std::int64_t count = std::ssize(all);
    const std::int64_t step = view.strides()[axis] * size_of(view.dtype());
    for (std::int64_t i = 0; i < count * (view.shape()[axis] - 1); ++i)
      all.push_back(all[i] + step);
  }
  return all;
}

/// For views that are not empty.
bool share_a_byte(const ArrayView& a, const ArrayView& b) {
  const auto address_of = [](const ArrayView& view) {
    return reinterpret_cast<std::intptr_t>(view.data());
  };
  // This settles the usual cases at once, such as two columns, or real and imaginary parts.
  std::int64_t period = 0;
  for (const ArrayView& view : {a, b}) {
    for (const std::int64_t stride : view.strides())
      period = std::gcd(period, stride * size_of(view.dtype()));
  }
  if (period > 0) {
    const std::int64_t apart = ((address_of(b) - address_of(a)) % period + period) % period;
    if (apart >= size_of(a.dtype()) && period - apart >= size_of(b.dtype())) return false;
  }
  std::vector<std::intptr_t> starts = addresses_in(a);
  std::ranges::sort(starts);
  return std::ranges::any_of(addresses_in(b), [&](std::intptr_t start) {
    const auto next = std::ranges::upper_bound(starts, start - size_of(a.dtype()));
    return next != starts.end() && *next < start + size_of(b.dtype());
  });
}

bool repeats_elements(const Layout& layout) {
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape()[axis] > 1 && layout.strides()[axis] == 0) return layout.size() > 0;
  }
  return false;
}

/// Its refusals are worded to follow the parameter's name.
class Matcher {
 public:
  Matcher(const Signature& kernel, CheckedCall& call)
      : kernel_(kernel), call_(call), plan_(call.plan) {}

  void add(const Parameter& parameter, const Argument& given) {
    plan_.arguments.emplace_back();
    plan_.layouts.emplace_back();
    switch (parameter.kind) {
      case Parameter::Kind::value:
        return add_value(parameter, given);
      case Parameter::Kind::local:
        return add_local(parameter, given);
      case Parameter::Kind::read:
        return add_read(parameter, given);
      case Parameter::Kind::write:
        return add_written(parameter, given);
    }
  }

 private:
  [[noreturn]] static void refuse(const std::string& wanted, const Argument& given) {
    throw Refusal("takes " + wanted + ", and got " + describe(given));
  }

  void add_value(const Parameter& parameter, const Argument& given) {
    locum_user_argument& argument = plan_.arguments.back();
    argument.bytes = parameter.bytes;
    plan_.launch.value_sum +=
        convert_value(parameter, given, std::span(argument.value).first(parameter.bytes));
    const DType dtype = parameter.dtype.value();
    if (std::holds_alternative<std::complex<double>>(given.value()) && dtype >= DType::f32) {
      plan_.layouts.back() = Layout(dtype == DType::f32 ? DType::c64 : DType::c128, {});
    } else {
      plan_.layouts.back() = Layout(dtype, parameter.lanes > 1 ? Dims{parameter.lanes} : Dims{});
    }
  }

  void add_local(const Parameter& parameter, const Argument& given) {
    const auto* local = std::get_if<Local>(&given.value());
    if (local == nullptr) refuse("a Local", given);
    const auto& group = plan_.launch.local;
    const std::int64_t most = most_local_bytes / parameter.bytes;
    if (std::min(local->count, local->per_item) < 0 ||
        std::max(local->count, local->per_item) == 0) {
      throw Refusal("needs a count of elements above 0");
    }
    if (local->count > most || local->per_item > most / (group[0] * group[1] * group[2])) {
      throw Refusal(detail::concat("may have at most ", most_local_bytes, " bytes"));
    }
    plan_.arguments.back() = {
        LOCUM_USER_LOCAL, 0, local->count * parameter.bytes, local->per_item * parameter.bytes, {}};
  }

  void add_read(const Parameter& parameter, const Argument& given) {
    const std::optional<Input> input = as_input(given);
    if (!input) refuse("an array or a resident array", given);
    add_array(parameter, *input, slot_for(*input, Access::read));
  }

  void add_written(const Parameter& parameter, const Argument& given) {
    if (const auto* output = std::get_if<Output>(&given.value())) {
      add_array(parameter, *output, add_slot(Access::write, call_.outputs.size()));
      return call_.outputs.push_back(*output);
    }
    const auto* view = std::get_if<MutableView>(&given.value());
    if (view == nullptr) {
      throw Refusal(
          "is not const, so it takes an array that may be written or an Output, and got " +
          describe(given) + (as_input(given) ? "; declare it const if it is only read" : ""));
    }
    if (repeats_elements(*view)) throw Refusal("cannot write an array that is broadcast");
    add_array(parameter, *view, slot_for(*view, Access::update));
  }

  void add_array(const Parameter& parameter, const Layout& array, std::size_t slot) {
    require_elements(parameter, array);
    plan_.arguments.back() = {parameter.constant ? LOCUM_USER_CONSTANT : LOCUM_USER_GLOBAL,
                              static_cast<std::int32_t>(slot),
                              array.size() * size_of(array.dtype()),
                              0,
                              {}};
    plan_.layouts.back() = Layout(array.dtype(), array.shape());
  }

  std::size_t add_slot(Access access, std::size_t source) {
    plan_.slots.push_back({access, plan_.arguments.size() - 1, source});
    return plan_.slots.size() - 1;
  }

  /// An array that is passed twice is one buffer on a device, as it is one on the CPU.
  std::size_t slot_for(const Input& input, Access access) {
    std::optional<std::size_t> shared;
    for (std::size_t i = 0; i < plan_.slots.size() && input.resident() == nullptr; ++i) {
      if (!shared && holds(plan_.slots[i], input.view())) shared = i;
    }
    if (!shared) {
      call_.inputs.push_back(input);
      shared = add_slot(access, call_.inputs.size() - 1);
    }
    if (access == Access::update) plan_.slots[*shared].access = access;
    if (input.resident() == nullptr) refuse_overlap(plan_.slots[*shared], input.view());
    return *shared;
  }

  std::optional<ArrayView> callers_array(const Plan::Slot& slot) const {
    if (slot.access == Access::write || call_.inputs[slot.source].resident() != nullptr)
      return std::nullopt;
    return call_.inputs[slot.source].view();
  }

  bool holds(const Plan::Slot& slot, const ArrayView& view) const {
    const auto other = callers_array(slot);
    return other && same_elements(*other, view);
  }

  void refuse_overlap(const Plan::Slot& slot, const ArrayView& view) const {
    if (view.data() == nullptr && view.size() > 0) throw Refusal("is a null pointer");
    for (const Plan::Slot& other : plan_.slots) {
      const auto array = &other == &slot ? std::nullopt : callers_array(other);
      const bool written = slot.access == Access::update || other.access == Access::update;
      if (!array || !written || !address_ranges_meet(*array, view)) continue;
      // A view with gaps goes as a copy, so it clashes only if both write the same element.
      if ((array->contiguous() && view.contiguous()) ||
          (slot.access == other.access && share_a_byte(*array, view))) {
        throw Refusal("overlaps part of '" + kernel_.parameters[other.parameter].name +
                      "', and one of them is written");
      }
    }
  }

  const Signature& kernel_;
  CheckedCall& call_;
  Plan& plan_;
};

void require_count(const Signature& kernel, std::size_t given) {
  const std::size_t wanted = kernel.parameters.size();
  if (given == wanted) return;
  std::string names;
  for (const Parameter& one : kernel.parameters) names += (names.empty() ? "" : ", ") + one.name;
  throw Refusal(detail::concat(
      "it takes ", wanted, wanted == 1 ? " argument (" : " arguments (", names, "), and got ",
      given,
      given < wanted ? ": nothing was given for '" + kernel.parameters[given].name + "'" : ""));
}

}  // namespace

std::string describe(const Argument& argument) {
  return std::visit(
      []<class T>(const T& value) -> std::string {
        if constexpr (std::convertible_to<T, Input>) {
          const char* const kind = std::is_same_v<T, Resident>    ? "a resident array"
                                   : std::is_same_v<T, ArrayView> ? "a read-only array"
                                                                  : "an array";
          return detail::concat(kind, " of ", to_string(value.dtype()), ' ',
                                to_string(value.shape()));
        }
        return std::is_same_v<T, Output>  ? "an Output"
               : std::is_same_v<T, Local> ? "a Local"
               : std::is_arithmetic_v<T>  ? "a number"
                                          : "a complex number";
      },
      argument.value());
}

CheckedCall check_call(const Signature& kernel, const LaunchOptions& options,
                       std::span<const Argument> arguments) try {
  require_count(kernel, arguments.size());
  CheckedCall call;
  call.plan.launch = sizes_for(kernel, options);
  call.plan.launch.argument_count = std::ssize(arguments);
  Matcher matcher(kernel, call);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    try {
      matcher.add(parameter, arguments[i]);
    } catch (const Refusal& refusal) {
      throw Refusal(detail::concat("parameter '", parameter.name, "' (", parameter.declaration,
                                   ") ", refusal.what()));
    }
  }
  return call;
} catch (const Refusal& refusal) {
  throw Refusal("kernel " + kernel.name + ": " + refusal.what());
}

}  // namespace locum::user
