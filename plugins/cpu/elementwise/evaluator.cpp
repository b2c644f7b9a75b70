// Sets up planes, and runs each pass of a block over them.
#include "elementwise/evaluator.hpp"

#include <algorithm>

#include "platform/compiler.hpp"

namespace locum::cpu::ew {
namespace {

/// Planes are spaced a line further apart than they are long, to spread them over the cache's sets.
constexpr std::int64_t plane_spacing = plane_bytes + line_bytes;

std::int64_t table_bytes(const Plan& plan) {
  return ((plan.planes + 1) * std::int64_t{sizeof(void*)} / line_bytes + 1) * line_bytes;
}

/// Asks for the memory that follows a block's inputs, some before each pass. Otherwise only the
/// first pass would keep memory busy.
class Lookahead {
 public:
  void add(const std::byte* input, std::int64_t bytes) {
    if (count_ < runs_.size()) runs_[count_++] = {input + 2 * bytes, bytes / line_bytes};
  }

  void advance(std::int64_t passes_left) {
    for (auto& [next, lines] : std::span(runs_).first(count_)) {
      const auto share =
          static_cast<std::uint32_t>(lines) / static_cast<std::uint32_t>(passes_left);
      for (std::uint32_t i = 0; i < share; ++i, next += line_bytes) os::prefetch(next);
      lines -= share;
    }
  }

 private:
  struct Run {
    const std::byte* next;
    std::int64_t lines;
  };
  std::array<Run, 4> runs_;
  std::size_t count_ = 0;
};

}  // namespace

std::int64_t Evaluator::bytes_needed(const Plan& plan) {
  return table_bytes(plan) + plan.planes * plane_spacing;
}

Evaluator::Evaluator(const Plan& plan, std::span<const Elements> operands, std::byte* memory,
                     std::int64_t longest)
    : plan_(plan),
      operands_(operands),
      planes_(memory + table_bytes(plan)),
      contents_(reinterpret_cast<const std::byte**>(memory) - no_plane) {
  // Passes run on to the end of a batch, which must hold numbers, if only stale ones.
  const std::int64_t used =
      std::min(plane_bytes, (longest + batch - 1) / batch * batch * plan.widest);
  claim(no_plane);
  for (int i = 0; i < plan.planes; ++i) std::memset(claim(i), 0, static_cast<std::size_t>(used));
  for (const auto& [number, pattern] : plan.constants) {
    for (std::int64_t at = 0; at < used; at += sizeof pattern)
      std::memcpy(plane(number) + at, &pattern, sizeof pattern);
  }
}

std::byte* Evaluator::plane(int number) const {
  return number == no_plane ? nullptr : planes_ + number * plane_spacing;
}

void Evaluator::load(const Instruction& instruction, std::int64_t first, std::int64_t count) const {
  const Elements& input = operands_[instruction.operand];
  const auto [real, imag] = instruction.out;
  contents_[real] = imag == no_plane && count % batch == 0 ? input.run_at(first, count) : nullptr;
  if (contents_[real] == nullptr) input.load(first, count, claim(real), claim(imag));
}

Evaluator::Result Evaluator::run(std::int64_t first, std::int64_t count,
                                 const Extras& extras) const {
  Pass pass{.count = count};
  pass.ahead.fill({planes_, 0});
  Lookahead lookahead;
  for (const Instruction& instruction : plan_.instructions) {
    const auto& [function, in, out, operand, routine, shortcut] = instruction;
    if (function.operation == LOCUM_EW_ARRAY) {
      if (!extras.shortcuts || !shortcut.skipped) load(instruction, first, count);
      if (extras.prefetcher == nullptr && contents_[out[0]] != plane(out[0]) && !shortcut.skipped)
        lookahead.add(contents_[out[0]], count * operands_[operand].element_bytes());
      continue;
    }
    lookahead.advance(plan_.instructions.data() + plan_.instructions.size() - &instruction);
    pass.function = function;
    pass.in = {contents_[in[0]], contents_[in[1]], contents_[in[2]], contents_[in[3]]};
    pass.out = {claim(out[0]), claim(out[1])};
    if (extras.shortcuts || extras.prefetcher != nullptr)
      add_extras(pass, instruction, first, extras);
    if (routine != nullptr && routine(pass)) {
      if (pass.to != nullptr) return Result::in_output;
    } else if (pass.from[0] != nullptr || pass.from[1] != nullptr || pass.to != nullptr) {
      return Result::needs_planes;
    } else {
      run_scalar_pass(pass, routine == nullptr);
    }
  }
  return Result::in_planes;
}

void Evaluator::add_extras(Pass& pass, const Instruction& instruction, std::int64_t first,
                           const Extras& extras) const {
  pass.ahead.fill({planes_, 0});
  if (&instruction == extras.prefetcher) {
    auto slot = pass.ahead.begin();
    for (const Elements& input : operands_.subspan(1)) {
      if (input.dense() && slot != pass.ahead.end())
        *slot++ = {input.address(extras.ahead), input.element_bytes()};
    }
  }
  if (!extras.shortcuts) return;
  const Shortcut& shortcut = instruction.shortcut;
  for (std::size_t k = 0; k < pass.from.size(); ++k)
    pass.from[k] = shortcut.from[k] == 0 ? nullptr : operands_[shortcut.from[k]].address(first);
  if (!shortcut.to_output || !extras.to_output) return;
  pass.to = operands_.front().address(first);
  pass.stream = extras.stream && reinterpret_cast<std::uintptr_t>(pass.to) % line_bytes == 0;
}

}  // namespace locum::cpu::ew
