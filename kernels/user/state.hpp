// What the copies of a `Kernel` share.
#pragma once

#include <mutex>

#include "user/language/own_elements.hpp"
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
  KernelState(std::string_view given, std::string_view name, const KernelOptions& options,
              locum_compiled_kernel built);

  static const KernelState& of(const Kernel& kernel) { return *kernel.state_; }
  static Kernel wrap(std::shared_ptr<const KernelState> state) { return Kernel(std::move(state)); }

  bool has_stand_in() const { return compiled != nullptr || function; }
  /// As `check_call`, and then finds the plan's `own`.
  user::CheckedCall check(const LaunchOptions& options, std::span<const Argument> arguments) const;
  /// The source for a device, which lasts as long as this does.
  const std::string& text_for(const user::Plan& plan) const;

  user::Source source;
  user::Signature signature;
  std::string text;      ///< For a device, if no output is `own`.
  std::string code_key;  ///< A program's key, up to what depends on the call and the stand-in.
  std::uint64_t serial;  ///< Tells this stand-in from another of the same source.
  locum_compiled_kernel compiled;
  StandIn function;
  std::optional<double> tolerance;
  std::optional<Example> example;

 private:
  void keep_example(const KernelOptions::Example& given);

  std::optional<user::OwnElements> own_elements_;
  mutable std::mutex mutex_;
  mutable std::map<std::set<std::size_t>, std::string> texts_;
};

}  // namespace locum::detail
