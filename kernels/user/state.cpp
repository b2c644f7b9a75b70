// Reads a kernel's source and example once, for all of its calls.
#include "user/state.hpp"

#include <atomic>
#include <cstring>

#include "locum/error.hpp"
#include "locum/text.hpp"

namespace locum {
namespace user {
namespace {

constexpr std::size_t most_source_bytes = std::size_t{4} << 20;

Source read_source(std::string_view text, const KernelOptions& options) try {
  if (text.size() > most_source_bytes) {
    throw Error(Outcome::bad_argument, "a kernel's source may have at most 4 MiB");
  }
  return {text, {.defines = options.defines}};
} catch (const SourceError& error) {
  throw Error(Outcome::build_failed, error.what());
}

std::string code_key_of(const Signature& kernel, const std::string& text) {
  std::string key = detail::concat(kernel.name, '/', std::hash<std::string>()(text));
  if (kernel.uses_f64) key += "/f64";
  for (const std::string& extension : kernel.extensions) key += '/' + extension;
  return key;
}

/// For each parameter, its argument if that is an integer.
std::vector<std::int64_t> integers_of(const Plan& plan) {
  std::vector<std::int64_t> values(plan.arguments.size(), -1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Layout>& layout = plan.layouts[i];
    if (plan.arguments[i].kind != LOCUM_USER_VALUE || !layout) continue;
    with_type(layout->dtype(), [&]<class T>(T value) {
      if constexpr (std::is_integral_v<T>) {
        std::memcpy(&value, plan.arguments[i].value, sizeof value);
        values[i] = static_cast<std::int64_t>(+value);
      }
    });
  }
  return values;
}

}  // namespace
}  // namespace user

namespace detail {

KernelState::KernelState(std::string_view given, std::string_view name,
                         const KernelOptions& options, locum_compiled_kernel built)
    : source(user::read_source(given, options)),
      compiled(built),
      function(options.stand_in),
      tolerance(options.tolerance) {
  static std::atomic<std::uint64_t> last_serial = 0;
  serial = ++last_serial;
  if (tolerance && !(*tolerance >= 0))
    throw Error(Outcome::bad_argument, "the tolerance must be 0 or more");
  try {
    signature = source.signature(name);
    text = source.for_device(name);
  } catch (const user::SourceError& error) {
    throw Error(Outcome::bad_argument, error.what());
  }
  code_key = user::code_key_of(signature, text);
  own_elements_.emplace(source.outline(), signature);
  if (options.example) keep_example(*options.example);
}

void KernelState::keep_example(const KernelOptions::Example& given) try {
  user::CheckedCall call = check(given.size, given.arguments);
  if (call.plan.items() == 0) throw user::Refusal("it has no work-items");
  std::vector<Array> inputs;
  for (const Input& input : call.inputs)
    copy(input.view(), inputs.emplace_back(input.dtype(), input.shape()));
  example = {std::move(call.plan), std::move(inputs)};
} catch (const user::Refusal& refusal) {
  throw Error(Outcome::bad_argument, concat("the example is wrong: ", refusal.what()));
}

user::CheckedCall KernelState::check(const LaunchOptions& options,
                                     std::span<const Argument> arguments) const {
  user::CheckedCall call = user::check_call(signature, options, arguments);
  user::Plan& plan = call.plan;
  if (call.outputs.empty() || plan.items() == 0 || !own_elements_) return call;
  const std::vector<std::int64_t> values = user::integers_of(plan);
  for (const auto& [access, index, unused] : plan.slots) {
    const std::int64_t bytes = signature.parameters[index].bytes;
    // The example must be able to prove the same source.
    if (access != Access::write || (example && !example->plan.own.contains(index))) continue;
    if (plan.items() * bytes <= plan.arguments[index].bytes &&
        own_elements_->hold_for(index, plan.launch.global, values)) {
      plan.own.insert(index);
      plan.arguments[index].bytes_per_item = bytes;
    }
  }
  return call;
}

const std::string& KernelState::text_for(const user::Plan& plan) const {
  if (plan.own.empty()) return text;
  const std::lock_guard lock(mutex_);
  std::string& kept = texts_[plan.own];
  if (kept.empty()) kept = user::device_text(source.outline(), signature, plan.own);
  return kept;
}

}  // namespace detail
}  // namespace locum
