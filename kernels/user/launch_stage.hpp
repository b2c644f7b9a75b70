// A user's launch, as a stage of one task.
#pragma once

#include "internal/users_code.hpp"
#include "user/proof.hpp"

namespace locum::user {

class LaunchStage final : public detail::UsersStage {
 public:
  /// All of these outlive it. If `protect`, a stand-in that stops part of the way must leave the
  /// arrays that it updates as they were.
  LaunchStage(Job& job, const detail::KernelState& kernel, const Plan& plan, const Arrays& arrays,
              bool protect);

  /// Runs the stage in its job. Throws `Error`, or what the stand-in function threw.
  void run();

  const Program& program() const override { return program_; }
  bool done() const override { return done_; }
  Work remaining() const override;
  void cut(const Work& limit, Task& task) override;
  void advance() override { done_ = true; }

  const std::string& code_key() const override { return kernel_.code_key; }
  const Program& witness() const override;
  bool proof_was_empty() const override { return proof_ && proof_->was_empty(); }
  std::string_view why_unchecked() const override;

 private:
  bool can_be_proved() const;
  std::vector<Case> cases();
  bool stand_in(void* const* operands, const locum_user_threads& threads);

  Job& job_;
  const detail::KernelState& kernel_;
  const Plan& plan_;
  const Arrays& arrays_;
  bool protect_;
  Program program_;
  bool done_;
  std::unique_ptr<Proof> proof_;
  std::exception_ptr thrown_;  ///< By the stand-in. It cannot cross the plugin's C interface.
};

}  // namespace locum::user
