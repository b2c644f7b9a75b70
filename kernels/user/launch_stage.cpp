// Writes a launch's task, and serves the CPU plugin's call of the stand-in.
#include "user/launch_stage.hpp"

#include <cmath>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "reduce/programs.hpp"

namespace locum::user {
namespace {

// Only a guess until the kernel has been timed.
constexpr double operations_per_item = 64;

std::string key_for(const detail::KernelState& kernel, const Plan& plan) {
  std::string key = kernel.code_key;
  const auto& local = plan.launch.local;
  if (plan.has(LOCUM_USER_FIXED_GROUP))
    key += detail::concat("/fixed=", local[0], 'x', local[1], 'x', local[2]);
  for (const std::size_t parameter : plan.own) key += detail::concat("/own=", parameter);
  if (kernel.has_stand_in()) key += detail::concat("/stand-in=", kernel.serial);
  return key;
}

template <class T>
void append_bytes(std::vector<std::byte>& to, std::span<const T> from) {
  const auto bytes = std::as_bytes(from);
  to.insert(to.end(), bytes.begin(), bytes.end());
}

}  // namespace

LaunchStage::LaunchStage(Job& job, const detail::KernelState& kernel, const Plan& plan,
                         const Arrays& arrays, bool protect)
    : job_(job),
      kernel_(kernel),
      plan_(plan),
      arrays_(arrays),
      protect_(protect),
      program_{LOCUM_USER_KERNEL, key_for(kernel, plan), [this] { return cases(); }},
      done_(plan.items() == 0) {}

void LaunchStage::run() try {
  for (std::size_t slot = 0; slot < plan_.slots.size() && done_; ++slot) {
    if (plan_.slots[slot].access == Access::write)
      fill_with_zeros(arrays_[slot], job_.thread_team());
  }
  try {
    job_.run(*this);
  } catch (const Error&) {
    if (thrown_) std::rethrow_exception(thrown_);
    throw;
  }
} catch (const Refusal& refusal) {
  job_.reject(refusal.what());
}

Work LaunchStage::remaining() const {
  if (done_) return {};
  Work work{operations_per_item * static_cast<double>(plan_.items()), 0};
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot)
    work.bytes += static_cast<double>(arrays_[slot].size());
  return work;
}

void LaunchStage::cut(const Work&, Task& task) {
  locum_user_launch launch = plan_.launch;
  launch.stand_in_context = this;
  launch.stand_in = [](void* context, void* const* operands, const locum_user_threads* threads) {
    LaunchStage& stage = *static_cast<LaunchStage*>(context);
    try {
      return stage.stand_in(operands, *threads) ? 0 : 1;
    } catch (...) {
      stage.thrown_ = std::current_exception();
      return 1;
    }
  };
  task.set_params(launch);
  append_bytes(task.params, std::span(plan_.arguments));
  append_bytes(task.params, std::span(kernel_.text_for(plan_)));
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    task.operands.push_back({arrays_[slot], plan_.slots[slot].access, nullptr});
  }
  if (plan_.has(LOCUM_USER_PROOF))
    task.operands.push_back(Operand::write(arrays_[plan_.slots.size()]));
  task.operations = remaining().operations;
}

bool LaunchStage::stand_in(void* const* operands, const locum_user_threads& threads) {
  Arrays work;
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    const Access access = plan_.slots[slot].access;
    const MutableView row(operands[slot], arrays_[slot]);
    const ArrayView contents = row;
    if ((access == Access::update && protect_) ||
        !is_aligned(kernel_.signature, plan_, slot, row.data())) {
      work.add_new(row.size(), access == Access::write ? nullptr : &contents);
    } else {
      work.add(row);
    }
  }
  if (!HostRun(kernel_, plan_, work).run_all(threads, job_.thread_team())) return false;
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    if (plan_.slots[slot].access == Access::read || work[slot].data() == operands[slot]) continue;
    copy(work[slot], {operands[slot], arrays_[slot]});
  }
  return true;
}

const Program& LaunchStage::witness() const {
  return reduction::program_for({Reduction::sum, DType::f32, DType::f32, 0, false});
}

bool LaunchStage::can_be_proved() const {
  return kernel_.has_stand_in() && !std::isinf(kernel_.tolerance.value_or(0));
}

std::string_view LaunchStage::why_unchecked() const {
  if (can_be_proved()) return "values unchecked: the proof wrote nothing that could be compared";
  return kernel_.has_stand_in() ? "values unchecked: the tolerance is infinite"
                                : "values unchecked: the kernel has no stand-in";
}

std::vector<Case> LaunchStage::cases() {
  if (!can_be_proved()) return {};
  proof_.reset();
  if (kernel_.example) {
    proof_ = std::make_unique<Proof>(job_, kernel_, *kernel_.example, plan_);
  } else {
    for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
      if (plan_.slots[slot].access == Access::read) job_.to_host(arrays_[slot]);
    }
    proof_ = std::make_unique<Proof>(job_, kernel_, plan_, arrays_);
  }
  return {{"proof",
           std::make_shared<LaunchStage>(job_, kernel_, proof_->plan(), proof_->arrays(), false),
           [this] { return proof_->verify(); }}};
}

}  // namespace locum::user
