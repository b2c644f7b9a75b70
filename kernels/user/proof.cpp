// Sets up a proof's launch, replays it in the host, and compares the two.
#include "user/proof.hpp"

#include <cstring>

#include "locum/thread_team.hpp"
#include "user/comparison.hpp"

namespace locum::user {
namespace {

constexpr std::int64_t sample_items = 1 << 15;

/// Groups that may wait for each other must all run.
bool can_be_sampled(const detail::KernelState& kernel, const Plan& plan) {
  const auto names = [&](std::string_view word) {
    return kernel.text.find(word) != std::string::npos;
  };
  const bool may_wait = kernel.signature.sees_groups && !plan.has(LOCUM_USER_SEPARABLE) &&
                        (names("atom") || names("volatile"));
  return kernel.compiled != nullptr && !may_wait;
}

std::int32_t share_in_team(void* team, std::int64_t pieces, void (*body)(void*, std::int64_t),
                           void* work) {
  static_cast<detail::ThreadTeam*>(team)->share(
      pieces, 1, [&](std::int64_t first, std::int64_t count) {
        for (std::int64_t piece = first; piece < first + count; ++piece) body(work, piece);
      });
  return 0;
}

}  // namespace

Proof::Proof(Job& job, const detail::KernelState& kernel, Plan plan, const Arrays& given)
    : job_(job), kernel_(kernel), plan_(std::move(plan)) {
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) given_.add(given[slot]);
  prepare();
}

Proof::Proof(Job& job, const detail::KernelState& kernel,
             const detail::KernelState::Example& example, const Plan& call)
    : job_(job), kernel_(kernel), plan_(example.plan) {
  for (const Plan::Slot& slot : plan_.slots) {
    const void* data =
        slot.access == Access::write ? nullptr : example.inputs[slot.source].view().data();
    given_.add(
        {const_cast<void*>(data), Layout(DType::u8, {plan_.arguments[slot.parameter].bytes})});
  }
  plan_.own = call.own;
  // The kernel may work only in groups of the size that its caller fixes.
  const bool divides =
      std::ranges::equal(plan_.launch.global, call.launch.local,
                         [](auto global, auto local) { return global % local == 0; });
  if (call.has(LOCUM_USER_FIXED_GROUP) && !plan_.has(LOCUM_USER_FIXED_GROUP) && divides) {
    plan_.launch.flags |= LOCUM_USER_FIXED_GROUP;
    std::ranges::copy(call.launch.local, plan_.launch.local);
  }
  prepare();
}

void Proof::prepare() {
  plan_.launch.flags |= LOCUM_USER_PROOF;
  plan_.launch.sample_items = can_be_sampled(kernel_, plan_) ? sample_items : 0;
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    const ArrayView row = given_[slot];
    if (plan_.slots[slot].access == Access::read) {
      of_device_.add(given_[slot]);
    } else {
      of_device_.add_new(row.size(), before(slot) != nullptr ? &row : nullptr);
    }
  }
  of_device_.add_new(sizeof(locum_user_coverage), nullptr);
}

const void* Proof::before(std::size_t slot) const {
  return plan_.slots[slot].access == Access::write ? nullptr : given_[slot].data();
}

Arrays Proof::starting_arrays() const {
  Arrays arrays;
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    const ArrayView row = given_[slot];
    if (plan_.slots[slot].access == Access::read &&
        is_aligned(kernel_.signature, plan_, slot, row.data())) {
      arrays.add(given_[slot]);
      continue;
    }
    arrays.add_new(row.size(), before(slot) != nullptr ? &row : nullptr);
    if (before(slot) == nullptr) fill_with_zeros(arrays[slot], job_.thread_team());
  }
  return arrays;
}

// It has been through the device's memory, so it is checked before the host acts on it.
std::optional<locum_user_coverage> Proof::coverage() const {
  locum_user_coverage ran{};
  std::memcpy(&ran, of_device_[plan_.slots.size()].data(), sizeof ran);
  for (int d = 0; d < 3; ++d) {
    const bool sees = plan_.has(LOCUM_USER_SEES_GROUPS);
    if (ran.local[d] < 1 || ran.local[d] > (sees ? plan_.launch.local[d] : 1 << 20))
      return std::nullopt;
    if (sees && plan_.launch.global[d] % ran.local[d] != 0) return std::nullopt;
  }
  const std::int64_t groups = group_count(plan_, ran.local);
  for (int i = 0; i < 3; ++i) {
    if (ran.first_group[i] < 0 || ran.group_count[i] < 0 ||
        ran.group_count[i] > groups - ran.first_group[i]) {
      return std::nullopt;
    }
  }
  return ran;
}

Fault Proof::compare(std::size_t slot, const Arrays& got, const Arrays& expected) const {
  // An array that is passed twice may first appear as a const pointer, but has one type in both.
  const std::size_t index = plan_.slots[slot].parameter;
  const Parameter& parameter = kernel_.signature.parameters[index];
  const Comparison comparison(parameter, plan_.layouts[index].value().dtype(), kernel_.tolerance,
                              kernel_.signature.uses_floats);
  const Fault fault = comparison.compare(got[slot], expected[slot], before(slot));
  return fault ? Fault("in '" + parameter.name + "', " + *fault) : std::nullopt;
}

Fault Proof::verify() {
  const auto ran = coverage();
  if (!ran) return "the proof's own record came back garbled";
  const Arrays expected = starting_arrays();
  HostRun(kernel_, plan_, expected).replay(*ran, {&job_.thread_team(), 1, share_in_team});
  std::optional<Arrays> backwards;
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    if (plan_.slots[slot].access == Access::read) continue;
    if (Fault fault = compare(slot, of_device_, expected)) {
      if (kernel_.compiled == nullptr) return fault;
      if (!backwards)
        HostRun(kernel_, plan_, backwards.emplace(starting_arrays())).replay_backwards(*ran);
      if (!compare(slot, *backwards, expected)) return fault;
      continue;  // It depends on the order of the groups, as a list that atomics append to does.
    }
    empty_ = empty_ && !has_changed(expected[slot], before(slot));
  }
  return std::nullopt;
}

}  // namespace locum::user
