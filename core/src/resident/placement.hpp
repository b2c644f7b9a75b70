// Binds a task's operands to resident arrays' device memory.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dispatch/placer.hpp"
#include "locum/kernel.hpp"

namespace locum::detail {

class JobState;
class Value;

/// Thrown out of a recipe when part of its output has been lost with a device.
struct OutputLost {};

/// A job's resident arrays. Kernels see them as ordinary views, and this tells from an operand's
/// address which array it lies in, and moves that array to where the task needs it.
class Placement final : public Placer {
 public:
  explicit Placement(JobState& job) : job_(job) {}

  /// Returns the view that stands for the array.
  ArrayView add(const Resident& array);
  /// The job is making this array, which outlives it.
  void set_fresh(const ArrayView& result) { fresh_ = result; }
  /// Tasks may leave `output` on their device. Null ends that.
  void set_output(Value* output);
  /// The home of the largest operand that has one, or null.
  Device* home() const override;
  /// Whether tasks have written the output on a device, and not on the host.
  bool output_on_device() const { return output_ != nullptr && written_; }

  Transfer::Rules place(const Target& target, const Task& task, double whole_bytes) override;
  void committed() override;
  void to_host(const ArrayView& view);

 private:
  Value* input_containing(const ArrayView& view) const;
  bool in_output(const ArrayView& view) const;
  std::shared_ptr<DeviceBuffer> place_input(Value& input, const Target& target, double whole_bytes);
  std::shared_ptr<DeviceBuffer> place_output(const Target& target, double whole_bytes);
  void output_to_host();

  JobState& job_;
  std::vector<Resident> inputs_;
  std::vector<Place> places_;
  std::optional<ArrayView> fresh_;
  Value* output_ = nullptr;  ///< Null if there is none, or it is being made on the host.
  bool written_ = false;     ///< A finished task has written the output's device memory.
  bool writing_ = false;     ///< The task last placed does so.
  bool updating_ = false;    ///< It reads what it overwrites, so it cannot simply be tried again.
};

}  // namespace locum::detail
