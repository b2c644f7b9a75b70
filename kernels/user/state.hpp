// What the copies of a `Kernel` share.
#pragma once

#include "user/plan.hpp"

namespace locum::detail {

class KernelState {
 public:
  /// The launch that devices are proved on, with its own copy of each input.
  struct Example {
    user::Plan plan;
    std::vector<Array> inputs;
  };

  /// Throws `Error`.
  KernelState(std::string_view source, std::string_view name, const KernelOptions& options,
              locum_compiled_kernel built);

  static const KernelState& of(const Kernel& kernel) { return *kernel.state_; }
  static Kernel wrap(std::shared_ptr<const KernelState> state) { return Kernel(std::move(state)); }

  bool has_stand_in() const { return compiled != nullptr || function; }

  user::Signature signature;
  std::string text;      ///< For a device.
  std::string code_key;  ///< A program's key, up to what depends on the call and the stand-in.
  std::uint64_t serial;  ///< Tells this stand-in from another of the same source.
  locum_compiled_kernel compiled;
  StandIn function;
  std::optional<double> tolerance;
  std::optional<Example> example;
};

}  // namespace locum::detail
