// Runs a plan over a task's elements: in pieces among threads, and block by block within each.
#include <atomic>

#include "elementwise/plan.hpp"
#include "kernel.hpp"

namespace locum::cpu {
namespace ew {
namespace {

/// Planes are spaced a line further apart than they are long, to spread them over the cache's sets.
constexpr std::int64_t plane_spacing = plane_bytes + line_bytes;
/// An output this large would only push the inputs out of the cache.
constexpr std::int64_t streamed_bytes = std::int64_t{16} << 20;

/// An operand's elements, counted in C order.
class Elements {
 public:
  Elements(const locum_operand& operand, Target target)
      : operand_(operand),
        doubles_(operand.dtype == LOCUM_F64 || operand.dtype == LOCUM_C128),
        part_(doubles_ ? 8 : 4),
        bytes_(operand.dtype >= LOCUM_C64 ? 2 * part_ : part_),
        data_(static_cast<std::byte*>(operand.buffer) + operand.offset * bytes_),
        row_(operand.shape[operand.rank - 1]),
        step_(operand.strides[operand.rank - 1]),
        copiers_(copiers_for(target, doubles_)) {}

  std::int64_t element_bytes() const { return bytes_; }
  bool dense() const { return operand_.rank == 1 && step_ == 1; }
  std::byte* address(std::int64_t index) const { return data_ + index * bytes_; }
  void fence() const { copiers_.fence(); }

  void load(std::int64_t first, std::int64_t count, std::byte* real, std::byte* imag) const {
    for_rows(first, count, [&](std::byte* from, std::int64_t done, std::int64_t length) {
      std::byte* const imag_at = imag == nullptr ? nullptr : imag + done * part_;
      if (step_ == 1) return copiers_.load(from, real + done * part_, imag_at, length);
      copy_parts(from, step_ * bytes_, real + done * part_, part_, length);
      if (imag != nullptr) copy_parts(from + part_, step_ * bytes_, imag_at, part_, length);
    });
  }

  void store(std::int64_t first, std::int64_t count, const std::byte* real, const std::byte* imag,
             bool stream) const {
    for_rows(first, count, [&](std::byte* to, std::int64_t done, std::int64_t length) {
      const std::byte* const imag_at = imag == nullptr ? nullptr : imag + done * part_;
      const bool streams = stream && reinterpret_cast<std::uintptr_t>(to) % line_bytes == 0;
      if (step_ == 1) return copiers_.store(real + done * part_, imag_at, to, length, streams);
      copy_parts(real + done * part_, part_, to, step_ * bytes_, length);
      if (imag != nullptr) copy_parts(imag_at, part_, to + part_, step_ * bytes_, length);
    });
  }

 private:
  /// Calls `visit(address, elements before, length)` for each run along the last axis.
  template <class Visit>
  void for_rows(std::int64_t first, std::int64_t count, const Visit& visit) const {
    if (operand_.rank == 1) return visit(data_ + first * step_ * bytes_, 0, count);
    const int outer = operand_.rank - 2;
    std::int64_t row = first / row_;
    std::int64_t column = first % row_;
    std::int64_t offset = 0;
    std::int64_t rows_left = 0;  // Before the next axis out moves on.
    for (std::int64_t done = 0; done < count; ++row, --rows_left, column = 0) {
      if (rows_left > 0) {
        offset += operand_.strides[outer];
      } else {
        offset = offset_of_row(row);
        rows_left = operand_.shape[outer] - row % operand_.shape[outer];
      }
      const std::int64_t length = std::min(count - done, row_ - column);
      visit(data_ + (offset + column * step_) * bytes_, done, length);
      done += length;
    }
  }

  std::int64_t offset_of_row(std::int64_t row) const {
    std::int64_t offset = 0;
    for (int axis = operand_.rank - 2; axis >= 0; --axis) {
      offset += row % operand_.shape[axis] * operand_.strides[axis];
      row /= operand_.shape[axis];
    }
    return offset;
  }

  void copy_parts(const std::byte* from, std::int64_t from_step, std::byte* to,
                  std::int64_t to_step, std::int64_t count) const {
    if (doubles_) {
      for (std::int64_t i = 0; i < count; ++i)
        std::memcpy(to + i * to_step, from + i * from_step, 8);
    } else {
      for (std::int64_t i = 0; i < count; ++i)
        std::memcpy(to + i * to_step, from + i * from_step, 4);
    }
  }

  const locum_operand& operand_;
  bool doubles_;
  std::int64_t part_;
  std::int64_t bytes_;
  std::byte* data_;
  std::int64_t row_;
  std::int64_t step_;
  Copiers copiers_;
};

/// A set of planes for each thread. All are allocated first, as nothing may fail after a write.
class Workspaces {
 public:
  Workspaces(std::int64_t count, std::int64_t planes)
      : count_(count),
        each_(line_bytes + planes * plane_spacing),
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
  const auto [operation, complex, doubles, order] = instruction.function;
  const detail::OperationTraits& traits = traits_of(operation);
  if (traits.has_order()) return 300;
  if (operation != LOCUM_EW_ARRAY && instruction.routine == nullptr) return 20;
  return (traits.is_costly() ? 0.8 : 0.1) * (complex ? 2 : 1) * (doubles ? 2 : 1);
}

class Evaluation {
 public:
  explicit Evaluation(const Call& call)
      : plan_(call.task, call.target), block_(plane_bytes / (plan_.doubles ? 8 : 4)) {
    operands_.reserve(static_cast<std::size_t>(call.task.operand_count()));
    for (int i = 0; i < call.task.operand_count(); ++i) {
      operands_.emplace_back(call.task.operand(i), call.target);
    }
    const locum_operand& output = call.task.operand(0);
    for (int axis = 0; axis < output.rank; ++axis) size_ *= output.shape[axis];
    const Elements& out = operands_.front();
    // Lines that were just read are in the cache, and cheap to write.
    const auto is_output = [&](const Elements& input) {
      return input.address(0) == out.address(0);
    };
    in_place_ = std::any_of(operands_.begin() + 1, operands_.end(), is_output);
    stream_ = out.dense() && size_ * out.element_bytes() >= streamed_bytes && !in_place_;
    // Short blocks let the loads of one overlap the stores of the last.
    if (size_ * out.element_bytes() >= streamed_bytes) block_ /= 2;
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
  }

  void run(Pool& pool, const plugin::Control& control) const {
    // Long pieces keep memory streaming; short ones let threads share a small task.
    const double total = static_cast<double>(size_) * nanoseconds_;
    const double piece_time = std::clamp(total / (8 * pool.threads()), 25e3, 500e3);
    const auto piece = (static_cast<std::int64_t>(piece_time / nanoseconds_) / block_ + 1) * block_;
    const std::int64_t pieces = std::max<std::int64_t>(1, (size_ - head_ + piece / 2) / piece);
    const Workspaces workspaces(std::min<std::int64_t>(pieces, pool.threads()), plan_.planes);
    pool.for_each(pieces, control, [&](std::int64_t i) {
      const std::int64_t end = i + 1 == pieces ? size_ : head_ + (i + 1) * piece;
      workspaces.lend(
          [&](std::byte* planes) { run_piece(planes, i == 0 ? 0 : head_ + i * piece, end); });
    });
  }

 private:
  static std::byte* plane(std::byte* planes, int number) {
    return number == no_plane ? nullptr : planes + number * plane_spacing;
  }

  void run_piece(std::byte* planes, std::int64_t first, std::int64_t end) const {
    const std::int64_t used = std::min(block_, (end - first + 15) / 16 * 16);
    // Passes run on to the end of a line, which must hold numbers, if only stale ones.
    const auto used_bytes = static_cast<std::size_t>(used * (plan_.doubles ? 8 : 4));
    for (int i = 0; i < plan_.planes; ++i) std::memset(plane(planes, i), 0, used_bytes);
    for (const auto& [number, value, doubles] : plan_.constants) {
      if (doubles) std::fill_n(reinterpret_cast<double*>(plane(planes, number)), used, value);
      if (!doubles)
        std::fill_n(reinterpret_cast<float*>(plane(planes, number)), used,
                    static_cast<float>(value));
    }
    for (bool shortcuts = true; first < end;) {
      const std::int64_t count = first < head_ ? head_ : std::min(block_, end - first);
      if (!run_block(planes, first, count, shortcuts && count == block_)) {
        shortcuts = false;  // Rare elements seldom come alone, and a failed try is wasted.
        run_block(planes, first, count, false);
      }
      first += count;
    }
    if (stream_) operands_.front().fence();
  }

  /// With `shortcuts` it gives up, and returns false, if any element needs the scalar pass.
  bool run_block(std::byte* planes, std::int64_t first, std::int64_t count, bool shortcuts) const {
    const auto at = [planes](int number) { return plane(planes, number); };
    for (const Instruction& instruction : plan_.instructions) {
      const auto& [function, in, out, operand, routine, shortcut] = instruction;
      if (function.operation == LOCUM_EW_ARRAY) {
        if (shortcuts && shortcut.skipped) continue;
        operands_[operand].load(first, count, at(out[0]), at(out[1]));
        continue;
      }
      Pass pass{
          function, {at(in[0]), at(in[1]), at(in[2]), at(in[3])}, {at(out[0]), at(out[1])}, count};
      pass.ahead.fill({planes, 0});
      if (&instruction == prefetcher_ && first + 2 * block_ <= size_)
        set_prefetches(pass, first + block_);
      if (shortcuts) take(shortcut, pass, first);
      if (routine != nullptr && routine(pass)) {
        if (pass.to != nullptr) return true;
      } else if (pass.from[0] != nullptr || pass.from[1] != nullptr || pass.to != nullptr) {
        return false;
      } else {
        run_scalar_pass(pass, routine == nullptr);
      }
    }
    operands_.front().store(first, count, at(plan_.result.real), at(plan_.result.imag), stream_);
    return true;
  }

  void take(const Shortcut& shortcut, Pass& pass, std::int64_t first) const {
    for (std::size_t k = 0; k < pass.from.size(); ++k) {
      if (shortcut.from[k] != 0) pass.from[k] = operands_[shortcut.from[k]].address(first);
    }
    // In place, a block that gives up would have spoilt its own input.
    if (!shortcut.to_output || in_place_) return;
    pass.to = operands_.front().address(first);
    pass.stream = stream_ && reinterpret_cast<std::uintptr_t>(pass.to) % line_bytes == 0;
  }

  void set_prefetches(Pass& pass, std::int64_t first) const {
    auto slot = pass.ahead.begin();
    for (auto input = operands_.begin() + 1; input != operands_.end() && slot != pass.ahead.end();
         ++input) {
      if (input->dense()) *slot++ = {input->address(first), input->element_bytes()};
    }
  }

  Plan plan_;
  std::int64_t block_;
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

}  // namespace locum::cpu
