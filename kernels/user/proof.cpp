// Sets up a proof's launch, replays it in the host, and compares the two.
#include "user/proof.hpp"

#include <cstring>

#include "locum/thread_team.hpp"
#include "user/nudge.hpp"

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

bool takes_groups_of(const Plan& example, const Plan& call) {
  return std::ranges::equal(example.launch.global, call.launch.local,
                            [](auto global, auto local) { return global % local == 0; });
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
  if (call.has(LOCUM_USER_FIXED_GROUP) && !plan_.has(LOCUM_USER_FIXED_GROUP) &&
      takes_groups_of(plan_, call)) {
    plan_.launch.flags |= LOCUM_USER_FIXED_GROUP;
    std::ranges::copy(call.launch.local, plan_.launch.local);
  }
  prepare();
}

bool Proof::can_use(const detail::KernelState::Example& example, const Plan& call) {
  if (!call.has(LOCUM_USER_SEES_GROUPS)) return true;
  if (call.has(LOCUM_USER_FIXED_GROUP) && !example.plan.has(LOCUM_USER_FIXED_GROUP))
    return takes_groups_of(example.plan, call);
  return std::ranges::equal(example.plan.launch.local, call.launch.local);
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

const std::string& Proof::name_of(std::size_t slot) const {
  return kernel_.signature.parameters[plan_.slots[slot].parameter].name;
}

// A write that strays need not crash a device, and this is the host's memory.
bool Proof::is_fenced(std::size_t slot) const {
  return kernel_.compiled != nullptr && plan_.slots[slot].access != Access::read;
}

Arrays Proof::starting_arrays(bool copy_all) const {
  Arrays arrays;
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    const ArrayView row = given_[slot];
    const ArrayView* contents = before(slot) != nullptr ? &row : nullptr;
    if (is_fenced(slot)) {
      arrays.add_fenced(row.size(), contents);
    } else if (copy_all || plan_.slots[slot].access != Access::read ||
               !is_aligned(kernel_.signature, plan_, slot, row.data())) {
      arrays.add_new(row.size(), contents);
    } else {
      arrays.add(given_[slot]);
    }
    if (contents == nullptr) fill_with_zeros(arrays[slot], job_.thread_team());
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

Comparison Proof::comparison_for(std::size_t slot) const {
  const Signature& kernel = kernel_.signature;
  // An array that is passed twice may first appear as a const pointer, but has one type in both.
  return {fields_of(kernel, plan_, plan_.slots[slot].parameter),
          {kernel_.tolerance, kernel.uses_floats, kernel.swaps_atomically ? plan_.items() : 1},
          before(slot)};
}

void Proof::replay(const Plan& plan, const Arrays& arrays) const {
  HostRun(kernel_, plan, arrays).replay(ran_, {&job_.thread_team(), 1, share_in_team});
}

void Proof::refuse_stray_writes(const Arrays& arrays) const {
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    if (!is_fenced(slot) || Arrays::fence_stands(arrays[slot])) continue;
    throw Refusal("kernel " + kernel_.signature.name + ": it writes outside the array '" +
                  name_of(slot) + "'");
  }
}

// As a list that atomics append to does.
bool Proof::depends_on_order(std::size_t slot, const Arrays& expected) {
  if (kernel_.compiled == nullptr) return false;
  if (!backwards_)
    HostRun(kernel_, plan_, backwards_.emplace(starting_arrays(false))).replay_backwards(ran_);
  return comparison_for(slot).compare((*backwards_)[slot], expected[slot]).has_value();
}

bool Proof::is_rounding(std::size_t slot, const Arrays& expected) {
  if (kernel_.tolerance || !kernel_.signature.uses_floats) return false;
  if (!nudged_) {
    Plan plan = plan_;
    largest_nudged_ = nudge_inputs(kernel_.signature, plan, nudged_.emplace(starting_arrays(true)));
    try {
      if (largest_nudged_ > 0) replay(plan, *nudged_);
    } catch (const std::exception&) {  // These are not the caller's inputs, so nor is the error.
      largest_nudged_ = 0;
    }
  }
  return largest_nudged_ > 0 &&
         !comparison_for(slot).compare(of_device_[slot], expected[slot],
                                       {{(*nudged_)[slot], largest_nudged_}});
}

Fault Proof::verify() {
  const auto ran = coverage();
  if (!ran) return "the proof's own record came back garbled";
  ran_ = *ran;
  const Arrays expected = starting_arrays(false);
  replay(plan_, expected);
  refuse_stray_writes(expected);
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    if (plan_.slots[slot].access == Access::read) continue;
    const Comparison comparison = comparison_for(slot);
    const Fault fault = comparison.compare(of_device_[slot], expected[slot]);
    if (fault && !(kernel_.signature.takes_turns &&
                   comparison.agree_in_any_order(of_device_[slot], expected[slot]))) {
      if (depends_on_order(slot, expected)) continue;
      if (!is_rounding(slot, expected)) return "in '" + name_of(slot) + "', " + *fault;
    }
    empty_ = empty_ && !has_changed(expected[slot], before(slot));
  }
  return std::nullopt;
}

}  // namespace locum::user
