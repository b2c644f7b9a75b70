// Runs a plan over a task's elements: in pieces among threads, and block by block within each.
#include <atomic>

#include "elementwise/evaluator.hpp"
#include "kernel.hpp"

namespace locum::cpu {
namespace ew {
namespace {

/// An output this large would only push the inputs out of the cache.
constexpr std::int64_t streamed_bytes = std::int64_t{16} << 20;

/// A set of planes for each thread. All are allocated first, as nothing may fail after a write.
class Workspaces {
 public:
  Workspaces(std::int64_t count, std::int64_t bytes)
      : count_(count),
        each_(line_bytes + bytes),
        memory_(new std::byte[count * each_ + line_bytes]) {
    for (std::int64_t i = 0; i < count; ++i) new (start(i)) std::atomic_flag;
  }

  /// Calls `work` with planes that no other thread has meanwhile.
  template <class Work>
  void lend(const Work& work) const {
    std::int64_t i = 0;
    while (busy(i).test_and_set(std::memory_order_acquire)) i = (i + 1) % count_;
    work(start(i) + line_bytes);
    busy(i).clear(std::memory_order_release);
  }

 private:
  std::byte* start(std::int64_t i) const {
    return memory_.get() + -reinterpret_cast<std::uintptr_t>(memory_.get()) % line_bytes +
           i * each_;
  }
  std::atomic_flag& busy(std::int64_t i) const {
    return *std::launder(reinterpret_cast<std::atomic_flag*>(start(i)));
  }

  std::int64_t count_;
  std::int64_t each_;
  std::unique_ptr<std::byte[]> memory_;
};

double nanoseconds_for(const Instruction& instruction) {
  const auto [operation, complex, from, to, order] = instruction.function;
  const detail::OperationTraits& traits = traits_of(operation);
  if (traits.has_order()) return 300;
  if (operation != LOCUM_EW_ARRAY && instruction.routine == nullptr) return 20;
  return (traits.is_costly() ? 0.8 : 0.1) * (complex ? 2 : 1) * (plugin::size_of(to) == 8 ? 2 : 1);
}

class Evaluation {
 public:
  explicit Evaluation(const Call& call)
      : plan_(plugin::steps_in(call.task.param_bytes()), call.target,
              // A short task would spend more on finding shortcuts than they save.
              call.task.operand(0).shape[0] >= plane_bytes ? &call.task : nullptr),
        block_(plane_bytes / plan_.widest) {
    operands_.reserve(static_cast<std::size_t>(call.task.operand_count()));
    const locum_operand& output = call.task.operand(0);
    for (int axis = 0; axis < output.rank; ++axis) size_ *= output.shape[axis];
    if (output.rank > 1) flattened_.reserve(operands_.capacity());
    for (int i = 0; i < call.task.operand_count(); ++i)
      operands_.emplace_back(flattened(call.task.operand(i)), call.target);
    const Elements& out = operands_.front();
    // Lines that were just read are in the cache, and cheap to write.
    const auto is_output = [&](const Elements& input) {
      return input.address(0) == out.address(0);
    };
    in_place_ = std::any_of(operands_.begin() + 1, operands_.end(), is_output);
    stream_ = out.dense() && size_ * out.element_bytes() >= streamed_bytes && !in_place_;
    // Short blocks let the loads of one overlap the stores of the last.
    if (size_ * out.element_bytes() >= streamed_bytes && plugin::is_complex(output.dtype))
      block_ /= 2;
    const auto to_line = -reinterpret_cast<std::uintptr_t>(out.address(0)) % line_bytes;
    head_ = stream_ ? static_cast<std::int64_t>(to_line) / out.element_bytes() : 0;
    for (const Instruction& instruction : plan_.instructions) {
      nanoseconds_ += nanoseconds_for(instruction);
      if (instruction.routine == nullptr || nanoseconds_for(instruction) <= longest_) continue;
      longest_ = nanoseconds_for(instruction);
      prefetcher_ = &instruction;
    }
    // A lone product waits for nothing but memory, which the processor fetches better by itself.
    if (prefetcher_ != nullptr && prefetcher_->shortcut.to_output &&
        prefetcher_->function.operation == LOCUM_EW_MUL) {
      prefetcher_ = nullptr;
    }
    // Only the long routines can prefetch.
    if (prefetcher_ != nullptr && !prefetcher_->function.complex &&
        !traits_of(prefetcher_->function.operation).is_costly()) {
      prefetcher_ = nullptr;
    }
  }

  void run(Pool& pool, const plugin::Control& control) const {
    // Long pieces keep memory streaming; short ones let threads share a small task.
    const double total = static_cast<double>(size_) * nanoseconds_;
    const double piece_time = std::clamp(total / (8 * pool.threads()), 25e3, 500e3);
    const auto piece = (static_cast<std::int64_t>(piece_time / nanoseconds_) / block_ + 1) * block_;
    const std::int64_t pieces = std::max<std::int64_t>(1, (size_ - head_ + piece / 2) / piece);
    const Workspaces workspaces(std::min<std::int64_t>(pieces, pool.threads()),
                                Evaluator::bytes_needed(plan_));
    pool.for_each(pieces, control, [&](std::int64_t i) {
      const std::int64_t end = i + 1 == pieces ? size_ : head_ + (i + 1) * piece;
      workspaces.lend(
          [&](std::byte* planes) { run_piece(planes, i == 0 ? 0 : head_ + i * piece, end); });
    });
  }

 private:
  /// A dense operand is one row, even if a broadcast one has kept the task's axes apart.
  const locum_operand& flattened(const locum_operand& operand) {
    if (operand.rank == 1) return operand;
    std::int64_t run = 1;
    for (int axis = operand.rank; axis-- > 0; run *= operand.shape[axis]) {
      if (operand.shape[axis] > 1 && operand.strides[axis] != run) return operand;
    }
    static constexpr std::int64_t one = 1;
    locum_operand& row = flattened_.emplace_back(operand);
    row.rank = 1;
    row.shape = &size_;
    row.strides = &one;
    return row;
  }

  void run_piece(std::byte* memory, std::int64_t first, std::int64_t end) const {
    using Result = Evaluator::Result;
    const Evaluator evaluator(plan_, operands_, memory, std::min(block_, end - first));
    for (bool shortcuts = plan_.has_shortcuts; first < end;) {
      const std::int64_t count = first < head_ ? head_ : std::min(block_, end - first);
      // In place, a block that gives up would have spoilt its own input.
      Result result =
          evaluator.run(first, count,
                        {shortcuts && count == block_, !in_place_, stream_,
                         first + 2 * block_ <= size_ ? prefetcher_ : nullptr, first + block_});
      if (result == Result::needs_planes) {
        shortcuts = false;  // Rare elements seldom come alone, and a failed try is wasted.
        result = evaluator.run(first, count);
      }
      if (result == Result::in_planes)
        operands_.front().store(first, count, evaluator.real(), evaluator.imag(), stream_);
      first += count;
    }
    if (stream_) operands_.front().fence();
  }

  Plan plan_;
  std::int64_t block_;
  std::vector<locum_operand> flattened_;
  std::vector<Elements> operands_;
  std::int64_t size_ = 1;
  bool in_place_ = false;
  bool stream_ = false;
  std::int64_t head_ = 0;     ///< Elements before the output's first whole line, if it is streamed.
  double nanoseconds_ = 0.2;  ///< For one element, roughly.
  double longest_ = 0;
  const Instruction* prefetcher_ = nullptr;  ///< The longest pass, which prefetches the next block.
};

void run(const Call& call) { Evaluation(call).run(call.pool, call.control); }

std::uint32_t flags(std::string_view) { return LOCUM_VARIANT_IN_PLACE; }

}  // namespace
}  // namespace ew

const Kernel elementwise{LOCUM_EW_KERNEL, ew::flags, ew::run};
const Kernel elementwise2{LOCUM_EW2_KERNEL, ew::flags, ew::run};

}  // namespace locum::cpu
