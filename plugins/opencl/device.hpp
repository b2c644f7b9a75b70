// A device that is open for tasks.
#pragma once

#include "kernel.hpp"
#include "memory.hpp"
#include "programs.hpp"

namespace locum::opencl {

/// A device in use: its context, queue, programs and memory.
class OpenDevice final : public Launcher {
 public:
  OpenDevice(plugin::Host host, const Facts& facts, const cl::Device& device);

  Memory& memory() { return memory_; }
  void run(const Kernel& kernel, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control);

  const Facts& facts() const override { return facts_; }
  ProgramLimits build(const Source& source) override;
  void launch(const Arguments& arguments, std::int64_t groups, std::int64_t items) override;
  void launch(const Arguments& arguments, const Grid& grid, std::uint64_t raw_sum) override;
  void wait(double fraction_done) override;
  void write(void* buffer, std::span<const std::byte> bytes) override;
  void zero(void* buffer, std::int64_t offset, std::int64_t bytes) override;
  void ran_as(std::string_view variant) override { control_->ran_as(std::string(variant)); }
  void* scratch(std::int64_t bytes) override;
  void* table(std::vector<std::int64_t> numbers) override;

 private:
  void set_arguments(const Arguments& arguments, std::uint64_t raw_sum);
  void collect_receipt();

  const Facts& facts_;
  cl::Context context_;
  cl::CommandQueue queue_;
  Programs programs_;
  Memory memory_;

  // See prelude.cl: groups that have signed, items whose loops were cut, and the number 3.
  using Receipt = std::array<cl_uint, 3>;
  Allocation receipt_;
  Receipt expected_{};
  Receipt received_{};
  /// False at first and after a failure, when it must be rewritten.
  bool receipt_in_step_ = false;

  const plugin::Task* task_ = nullptr;
  const plugin::Control* control_ = nullptr;
  cl::Kernel* current_ = nullptr;
  std::vector<std::unique_ptr<Allocation>> scratch_;
  std::vector<std::vector<std::int64_t>> tables_;  ///< Kept until the queue has surely read them.
};

}  // namespace locum::opencl
