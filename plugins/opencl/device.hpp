// A device that is open for tasks.
#pragma once

#include <map>

#include "kernel.hpp"
#include "memory.hpp"
#include "programs.hpp"
#include "transfers.hpp"

namespace locum::opencl {

/// A device in use: its context, queue, programs and memory.
class OpenDevice final : public Launcher {
 public:
  OpenDevice(plugin::Host host, const Facts& facts, const cl::Device& device);

  Memory& memory() { return memory_; }
  Transfers& transfers() { return transfers_; }
  void run(const Kernel& kernel, std::string_view variant, const plugin::Task& task,
           const plugin::Control& control);
  /// Waits for the tasks that were run without waiting, and checks their receipt.
  void finish();

  const Facts& facts() const override { return facts_; }
  const Sizes& sizes() const override { return sizes_; }
  ProgramLimits build(const Source& source) override;
  std::int64_t use_for_program(const std::function<Source()>& make) override;
  void launch(const Arguments& arguments, std::int64_t groups, std::int64_t items) override;
  void launch(const Arguments& arguments, const Grid& grid, std::uint64_t raw_sum) override;
  void wait(double fraction_done) override;
  void write(void* buffer, std::span<const std::byte> bytes) override;
  void zero(void* buffer, std::int64_t offset, std::int64_t bytes) override;
  void ran_as(std::string_view variant) override;
  void* scratch(std::int64_t bytes) override;
  void* table(std::vector<std::int64_t> numbers) override;

 private:
  void set_arguments(const Arguments& arguments, std::uint64_t raw_sum);
  ProgramLimits make_current(BuiltKernel& built);
  void collect_receipt();

  const Facts& facts_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  Programs programs_;
  Memory memory_;
  Transfers transfers_;

  // See prelude.cl: groups that have signed, items whose loops were cut, and the number 3.
  using Receipt = std::array<cl_uint, 3>;
  Allocation receipt_;
  Receipt expected_{};
  Receipt received_{};
  /// False at first and after a failure, when it must be rewritten.
  bool receipt_in_step_ = false;

  std::string_view variant_;  ///< With its sizes.
  Sizes sizes_;
  const plugin::Task* task_ = nullptr;
  const plugin::Control* control_ = nullptr;
  cl::Kernel* current_ = nullptr;
  std::vector<std::unique_ptr<Allocation>> scratch_;
  /// The next task often wants the same one. None is dropped while the queue may yet read it.
  std::map<std::vector<std::int64_t>, std::unique_ptr<Allocation>> tables_;
};

}  // namespace locum::opencl
