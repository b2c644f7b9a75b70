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
  /// Tasks may leave `output` on their device, until `clear_outputs`.
  void add_output(Value& output) { outputs_.push_back({&output}); }
  void clear_outputs() { outputs_.clear(); }
  /// The home of the largest operand that has one, or null.
  Device* home() const override;
  bool has_residents() const override { return !inputs_.empty() || !outputs_.empty(); }
  /// Whether tasks have written the output on a device, and not on the host.
  bool on_device(const Value& output) const;

  Transfer::Rules place(const Target& target, const Task& task, double whole_bytes) override;
  void committed() override;
  void to_host(const ArrayView& view);

 private:
  struct Output {
    Value* value = nullptr;  ///< Null once it is being made on the host.
    bool written = false;    ///< A finished task has written its device memory.
    bool writing = false;    ///< The task last placed does so.
    bool updating = false;   ///< It reads what it overwrites, so it cannot simply be tried again.
  };

  Value* input_containing(const ArrayView& view) const;
  Output* output_containing(const ArrayView& view);
  std::shared_ptr<DeviceBuffer> place_input(Value& input, const Target& target, double whole_bytes);
  std::shared_ptr<DeviceBuffer> place_output(Output& output, const Target& target,
                                             double whole_bytes);
  void output_to_host(Output& output);

  JobState& job_;
  std::vector<Resident> inputs_;
  std::vector<Place> places_;
  std::optional<ArrayView> fresh_;
  std::vector<Output> outputs_;
};

}  // namespace locum::detail
