// Cuts lines into tasks, samples their results, and joins the states of pieces.
#include "reduce/reduce_stage.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "locum/text.hpp"
#include "random.hpp"
#include "reduce/check.hpp"
#include "reduce/programs.hpp"

namespace locum::reduction {
namespace {

constexpr std::int64_t most = LOCUM_REDUCE_MOST;
constexpr std::int64_t section = LOCUM_REDUCE_SECTION;
// A spot check recomputes whole pieces or lines. With about this many, each is a small share.
constexpr std::int64_t states_in_a_task = 256;
// Narrower strips of columns waste cache lines and prefetches.
constexpr std::int64_t narrowest_strip = 1024;
constexpr std::int64_t longest_uncut = 512;

constexpr std::int64_t quick_checks = 16;
constexpr std::int64_t most_checks = 16;
constexpr double least_effort = 2.0 * (section + 32);  // One section of the tree.

std::int64_t floor_power(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

Work work_of_an_element(const Problem& problem) {
  const auto bytes = static_cast<double>(size_of(problem.x) +
                                         (problem.fold == Fold::dot ? size_of(problem.y) : 0));
  return {2 * std::max(bytes, 4.0), bytes};
}

Line line_of(const ArrayView& view, std::int64_t outer, std::int64_t inner) {
  const Dims& strides = view.strides();
  const std::int64_t offset = outer * strides[0] + inner * strides[1];
  return {static_cast<const std::byte*>(view.data()) + offset * size_of(view.dtype()), view.dtype(),
          view.rank() > 2 ? strides[2] : 0, view.rank() > 2 ? view.shape()[2] : 1};
}

}  // namespace

ReduceStage::ReduceStage(const Problem& problem, const ArrayView& x, const ArrayView& y,
                         const MutableView& result, std::optional<std::size_t> axis)
    : problem_(problem),
      program_(program_for(problem)),
      lines_(problem, x, y, result, axis),
      each_(work_of_an_element(problem)) {}

Work ReduceStage::remaining() const {
  const auto lines = static_cast<double>(lines_.count() - lines_done_);
  const double elements =
      lines * static_cast<double>(lines_.length()) - static_cast<double>(box_.lines() * box_.first);
  return {(elements + lines) * each_.operations, elements * each_.bytes};
}

void ReduceStage::cut(const Work& limit, Task& task) {
  // Only the last resort has no limit on bytes. It reads operands in place, and is not checked.
  const bool in_place = std::isinf(limit.bytes);
  const auto length = static_cast<double>(std::max<std::int64_t>(lines_.length(), 1));
  const double bytes = each_.bytes + static_cast<double>(size_of(problem_.result)) / length;
  const double fit = std::min({limit.operations / each_.operations, limit.bytes / bytes, 0x1p60});
  const auto room = std::max<std::int64_t>(1, static_cast<std::int64_t>(fit));
  if (box_.first == 0) choose_lines(room);
  if (span_ != 0) choose_pieces(room, !in_place);

  const bool ranged = lines_.scattered() && in_place;
  task.set_params(locum_reduce_params{static_cast<std::int32_t>(problem_.reduction),
                                      static_cast<std::int32_t>(problem_.work), problem_.skip_nan,
                                      problem_.fixed_tree, problem_.ddof, span_,
                                      ranged ? box_.first : 0, ranged ? box_.length : 0});
  task.operations = static_cast<double>(box_.lines() * (box_.length + 1)) * each_.operations;
  task.operands.reserve(3);
  if (span_ == 0) {
    task.operands.push_back(Operand::write(lines_.output(box_)));
  } else {
    words_.resize(static_cast<std::size_t>(box_.lines() * pieces() * LOCUM_REDUCE_WORDS));
    task.operands.push_back(
        Operand::write({words_.data(), {box_.outer, box_.inner, pieces(), LOCUM_REDUCE_WORDS}}));
  }
  task.operands.push_back(input(Lines::x, in_place));
  if (problem_.fold == Fold::dot) task.operands.push_back(input(Lines::y, in_place));
}

void ReduceStage::choose_lines(std::int64_t room) {
  box_.length = lines_.length();
  const std::int64_t left = lines_.inner() - box_.inner_at;
  const std::int64_t fit = std::min(room / std::max<std::int64_t>(box_.length, 1), most);
  const std::int64_t least = std::min({left, room, lines_.columnar() ? narrowest_strip : 1});
  const bool whole = box_.length <= longest_uncut || (fit >= least && box_.length <= most);
  box_.inner = whole ? std::min(left, std::max<std::int64_t>(fit, 1)) : least;
  box_.outer = whole && left > 0 && box_.inner == lines_.inner()
                   ? std::clamp<std::int64_t>(fit / left, 1, lines_.outer() - box_.outer_at)
                   : 1;
  const bool few = box_.lines() <= states_in_a_task / 2 &&
                   box_.length > std::clamp<std::int64_t>(512 * box_.lines(), 2048, section);
  span_ = left > 0 && (lines_.count() == 1 || few || !whole) ? 1 : 0;
}

// Every piece is a subtree: its length is a power of two that divides its start.
void ReduceStage::choose_pieces(std::int64_t room, bool checked) {
  const std::int64_t least = problem_.fixed_tree ? section : 1;
  const std::int64_t most_pieces = std::max<std::int64_t>(1, states_in_a_task / box_.lines());
  const std::int64_t longest = box_.first == 0 ? most : std::min(most, box_.first & -box_.first);
  const std::int64_t left = lines_.length() - box_.first;
  box_.length = std::min({left, std::max(room / box_.lines(), least), longest * most_pieces});
  if (box_.length < left) {
    // End on a multiple of a large power of two, so that the next task's pieces may be long.
    const std::int64_t end = box_.first + box_.length;
    box_.length -= end % floor_power(box_.length);
  }
  const std::int64_t worthwhile = std::max(least, checked ? section / 16 : section);
  span_ = std::max(worthwhile, floor_power(2 * ((box_.length - 1) / most_pieces) + 1));
  span_ = std::min(span_, longest);
  if (box_.length < left) span_ = std::min(span_, box_.length & -box_.length);
}

Operand ReduceStage::input(Lines::Which which, bool in_place) {
  const ArrayView view = lines_.input(which, box_);
  if (!lines_.scattered() || in_place) return Operand::read(view);
  std::vector<std::byte>& dense = dense_.at(which);
  dense.resize(static_cast<std::size_t>(box_.length * size_of(view.dtype())));
  copy_range(view, box_.first, box_.length, dense.data());
  return Operand::read({dense.data(), Layout(view.dtype(), {1, 1, box_.length})});
}

// An item is a piece, or else a line.
Fault ReduceStage::check_item(const Sample& sample, std::int64_t item, bool in_full) const {
  const std::int64_t each = span_ == 0 ? 1 : pieces();
  const std::int64_t span = span_ == 0 ? box_.length : span_;
  const std::int64_t line = item / each;
  const std::int64_t first = item % each * span;
  const auto at = [&](const ArrayView& view) {
    return line_of(view, line / box_.inner, line % box_.inner);
  };
  const Line x = at(sample.results[1]).part(first, span);
  const Line y = at(sample.results.back()).part(first, span);
  const void* found = at(sample.results[0]).address(item % each);
  const auto* words = static_cast<const std::uint64_t*>(found);
  const Fault fault = span_ == 0 ? check_result(problem_, x, y, found)
                      : in_full  ? check_state(problem_, x, y, words)
                                 : quick_check_state(problem_, x, words);
  if (!fault) return std::nullopt;
  return detail::concat("line ", lines_done_ + line, ", from element ", box_.first + first, ": ",
                        *fault);
}

Fault ReduceStage::spot_check(const Task&, const Sample& sample) const {
  const std::int64_t items = box_.lines() * (span_ == 0 ? 1 : pieces());
  if (items == 0) return std::nullopt;
  detail::Random random(sample.seed);
  Fault fault;
  for (std::int64_t done = 0; span_ != 0 && done < std::min(items, quick_checks) && !fault;
       ++done) {
    fault = check_item(sample, done == 0 ? items - 1 : random.below(items), false);
  }

  // A device may read all of a resident array sooner than the host reads one item. Then only some
  // tasks are checked, at random, so that the cost is within the effort on average.
  const bool quick =
      problem_.fixed_tree || is_integer(problem_.result) || problem_.fold == Fold::extreme;
  const double length =
      static_cast<double>(span_ == 0 ? box_.length : std::min(span_, box_.length));
  const double cost = (length + 32) * ((quick ? 2 : 8) + (lines_.columnar() ? 4 : 0));
  const double affordable = (least_effort + 2 * sample.effort) / cost;
  const auto tries = std::min(
      {static_cast<std::int64_t>(affordable + (random.signed_unit() + 1) / 2), items, most_checks});
  for (std::int64_t done = 0; done < tries && !fault; ++done) {
    fault = check_item(sample, done == 1 ? items - 1 : random.below(items), true);
  }
  return fault;
}

void ReduceStage::advance() {
  started_ = true;
  if (span_ != 0) {
    join_pieces();
    if (box_.first < lines_.length()) return;
    hold_results();
  }
  lines_done_ += box_.lines();
  box_.inner_at += box_.inner;
  if (box_.inner_at < lines_.inner()) return;
  box_.inner_at = 0;
  box_.outer_at += box_.outer;
  if (box_.outer_at < lines_.outer()) return;
  box_.outer_at = 0;
  ++box_.slab;
}

// As in adding to a binary counter, each carry joins two subtrees of one size.
void ReduceStage::join_pieces() {
  const std::int64_t lines = box_.lines();
  const std::int64_t count = pieces();
  for (std::int64_t piece = 0; piece < count; ++piece) {
    const std::int64_t length = std::min(span_, box_.length - piece * span_);
    for (std::int64_t line = 0; line < lines; ++line) {
      const std::uint64_t* words = &words_[(line * count + piece) * LOCUM_REDUCE_WORDS];
      subtrees_.push_back(read_state(problem_, words));
    }
    const bool last = box_.first + length == lines_.length();
    for (std::int64_t size = span_; size <= box_.first; size *= 2) {
      if ((box_.first & size) == 0 && !last) break;
      if ((box_.first & size) == 0) continue;
      const auto right = subtrees_.end() - lines;
      for (std::int64_t line = 0; line < lines; ++line) {
        merge(problem_, right[line - lines], size, right[line]);
      }
      subtrees_.erase(right, subtrees_.end());
    }
    box_.first += length;
  }
}

void ReduceStage::hold_results() {
  box_.first = 0;
  const ArrayView results = lines_.output(box_);
  for (std::int64_t line = 0; line < box_.lines(); ++line) {
    const void* address = line_of(results, line / box_.inner, line % box_.inner).address(0);
    held_.emplace_back(const_cast<void*>(address), finish(problem_, subtrees_[line]));
  }
  subtrees_.clear();
}

void ReduceStage::write_held_results() const {
  for (const auto& [address, scalar] : held_) {
    std::memcpy(address, scalar.bytes.data(), static_cast<std::size_t>(size_of(problem_.result)));
  }
}

}  // namespace locum::reduction
