// A user's call, checked against its kernel's signature and put in the form that tasks take.
#pragma once

#include <set>
#include <stdexcept>

#include "locum/kernel.hpp"
#include "locum/launch.hpp"
#include "locum/tasks/user.h"
#include "user/language/source.hpp"

namespace locum::user {

/// The caller's mistake, before it has a report to go with it.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// All of a call but its arrays' elements, so that it can be run again on others.
struct Plan {
  struct Slot {
    Access access;
    std::size_t parameter;  ///< The first that takes it.
    std::size_t source;     ///< Among the outputs if it is only written, or else among the inputs.
  };

  bool has(std::uint32_t flag) const { return (launch.flags & flag) != 0; }
  std::int64_t items() const { return launch.global[0] * launch.global[1] * launch.global[2]; }

  locum_user_launch launch{};
  std::vector<locum_user_argument> arguments{};
  /// For each argument, what a stand-in function sees. Null for local memory.
  std::vector<std::optional<Layout>> layouts{};
  std::vector<Slot> slots{};  ///< One for each of a task's operands.
  /// The outputs that need no zeros first, by parameter: see language/own_elements.hpp.
  std::set<std::size_t> own{};
};

struct CheckedCall {
  Plan plan{};
  std::vector<Input> inputs{};  ///< The arrays that are read, or read and written.
  std::vector<Layout> outputs{};
};

/// These throw `Refusal`.
CheckedCall check_call(const Signature& kernel, const LaunchOptions& options,
                       std::span<const Argument> arguments);
locum_user_launch sizes_for(const Signature& kernel, const LaunchOptions& options);
/// Converts a by-value argument into `bytes`, and returns its share of the launch's `value_sum`.
std::uint64_t convert_value(const Parameter& parameter, const Argument& given,
                            std::span<unsigned char> bytes);

/// For messages, such as "an array of f32" or "a number".
std::string describe(const Argument& argument);

}  // namespace locum::user
