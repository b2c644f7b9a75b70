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
constexpr std::int64_t shortest_piece = section / 16;
constexpr std::int64_t longest_uncut = 512;

constexpr std::int64_t quick_checks = 16;
constexpr std::int64_t most_checks = 16;
constexpr double least_effort = 2.0 * (section + 32);  // One section of the tree.

std::int64_t floor_power(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

Work work_of_an_element(std::span<const ArrayView> inputs, const FusedProgram* fused) {
  double bytes = 0;
  for (const ArrayView& input : inputs) {
    const bool repeats = fused != nullptr && input.size() > 0;
    bytes +=
        static_cast<double>(size_of(input.dtype())) *
        (repeats ? static_cast<double>(distinct_elements(input)) / static_cast<double>(input.size())
                 : 1);
  }
  return {2 * std::max(bytes, 4.0) + (fused != nullptr ? ew::cost_of(fused->steps) : 0), bytes};
}

Line line_of(const ArrayView& view, std::int64_t outer, std::int64_t inner) {
  const Dims& strides = view.strides();
  const std::int64_t offset = outer * strides[0] + inner * strides[1];
  return {static_cast<const std::byte*>(view.data()) + offset * size_of(view.dtype()), view.dtype(),
          view.rank() > 2 ? strides[2] : 0, view.rank() > 2 ? view.shape()[2] : 1};
}

}  // namespace

ReduceStage::ReduceStage(const Problem& problem, std::span<const ArrayView> inputs,
                         const MutableView& result, AxisSet reduced, const FusedProgram* fused)
    : problem_(problem),
      fused_(fused),
      program_(fused != nullptr ? fused->program : program_for(problem)),
      lines_(problem, inputs, result, reduced),
      each_(work_of_an_element(inputs, fused)),
      line_runs_(lines_.count()) {}

Work ReduceStage::remaining() const {
  const auto lines = static_cast<double>(line_runs_.unfinished());
  double elements = lines * static_cast<double>(lines_.length());
  for (const Strip& strip : strips_) {
    elements -=
        static_cast<double>(strip.lines.count * (lines_.length() - strip.elements.unfinished()));
  }
  return {(elements + lines) * each_.operations, elements * each_.bytes};
}

std::unique_ptr<detail::Ticket> ReduceStage::take(const Work& limit) {
  // Only the last resort has no limit on bytes. It reads operands in place, and is not checked.
  const bool in_place = std::isinf(limit.bytes);
  const auto length = static_cast<double>(std::max<std::int64_t>(lines_.length(), 1));
  const double bytes = each_.bytes + static_cast<double>(size_of(problem_.result)) / length;
  const double fit = std::min({limit.operations / each_.operations, limit.bytes / bytes, 0x1p60});
  const auto room = std::max<std::int64_t>(1, static_cast<std::int64_t>(fit));
  auto ticket = std::make_unique<PartTicket>();
  if (!choose_part(room, !in_place, ticket->part)) return nullptr;
  describe(*ticket, in_place);
  return ticket;
}

bool ReduceStage::choose_part(std::int64_t room, bool checked, Part& part) {
  auto strip = std::ranges::find_if(strips_, [](Strip& one) { return one.elements.any_free(); });
  if (strip == strips_.end()) {
    if (!line_runs_.any_free()) return false;
    if (!choose_lines(room, part)) return true;
    strip = strips_.insert(strip, Strip{part.lines, part.box, detail::Runs(lines_.length())});
  }
  choose_pieces(*strip, room, checked, part);
  return true;
}

// Returns whether the lines must be reduced in pieces.
bool ReduceStage::choose_lines(std::int64_t room, Part& part) {
  const auto [first, free] = line_runs_.next();
  Box& box = part.box;
  if (first > 0) {
    const std::int64_t row = first / lines_.inner();
    box = {row / lines_.outer(), row % lines_.outer(), first % lines_.inner()};
  }
  box.length = lines_.length();
  const std::int64_t left = std::min(lines_.inner() - box.inner_at, free);
  const std::int64_t fit = std::min({room / std::max<std::int64_t>(box.length, 1), most, free});
  const std::int64_t least = std::min({left, room, lines_.columnar() ? narrowest_strip : 1});
  const bool whole = box.length <= longest_uncut || (fit >= least && box.length <= most);
  box.inner = whole ? std::min(left, std::max<std::int64_t>(fit, 1)) : least;
  box.outer = whole && left > 0 && box.inner == lines_.inner()
                  ? std::clamp<std::int64_t>(fit / left, 1, lines_.outer() - box.outer_at)
                  : 1;
  part.lines = line_runs_.take(box.lines());
  const bool few = box.lines() <= states_in_a_task / 2 &&
                   box.length > std::clamp<std::int64_t>(512 * box.lines(), 2048, section);
  return left > 0 && (lines_.count() == 1 || few || !whole);
}

// Every piece is a subtree: its length is a power of two that divides its start.
void ReduceStage::choose_pieces(Strip& strip, std::int64_t room, bool checked, Part& part) const {
  const auto [first, left] = strip.elements.next();
  const std::int64_t least = problem_.fixed_tree ? section : 1;
  const std::int64_t most_pieces = std::max<std::int64_t>(1, states_in_a_task / strip.lines.count);
  const std::int64_t longest = first == 0 ? most : std::min(most, first & -first);
  std::int64_t length =
      std::min({left, std::max(room / strip.lines.count, least), longest * most_pieces});
  const bool ends_line = first + length == lines_.length();
  // End on a multiple of a large power of two, so that the next task's pieces may be long.
  if (!ends_line) length -= (first + length) % floor_power(length);
  const std::int64_t worthwhile = std::max(least, checked ? shortest_piece : section);
  const std::int64_t span = std::max(worthwhile, floor_power(2 * ((length - 1) / most_pieces) + 1));
  part = {strip.lines, strip.box, std::min({span, longest, ends_line ? most : length & -length})};
  part.box.first = first;
  part.box.length = strip.elements.take(length).count;
}

void ReduceStage::describe(PartTicket& ticket, bool in_place) const {
  Task& task = ticket.task;
  Part& part = ticket.part;
  const Box& box = part.box;
  const bool ranged = fused_ != nullptr || (lines_.scattered() && in_place);
  const std::int64_t first = fused_ != nullptr ? lines_.first_within(box) : box.first;
  task.set_params(locum_reduce_params{static_cast<std::int32_t>(problem_.reduction),
                                      static_cast<std::int32_t>(problem_.work), problem_.skip_nan,
                                      problem_.fixed_tree, problem_.ddof, part.span,
                                      ranged ? first : 0, ranged ? box.length : 0});
  if (fused_ != nullptr) {
    const auto steps = std::as_bytes(std::span(fused_->steps));
    task.params.insert(task.params.end(), steps.begin(), steps.end());
  }
  task.operations = static_cast<double>(box.lines() * (box.length + 1)) * each_.operations;
  task.operands.reserve(1 + lines_.inputs());
  if (part.span == 0) {
    task.operands.push_back(Operand::write(lines_.output(box)));
  } else {
    part.words.resize(static_cast<std::size_t>(box.lines() * part.pieces() * LOCUM_REDUCE_WORDS));
    task.operands.push_back(Operand::write(
        {part.words.data(), {box.outer, box.inner, part.pieces(), LOCUM_REDUCE_WORDS}}));
  }
  for (std::size_t i = 0; i < lines_.inputs(); ++i)
    task.operands.push_back(input(ticket, i, in_place));
}

Operand ReduceStage::input(PartTicket& ticket, std::size_t which, bool in_place) const {
  const Box& box = ticket.part.box;
  if (!lines_.scattered() || fused_ != nullptr) return Operand::read(lines_.input(which, box));
  const ArrayView view = lines_.whole_line(which);
  if (in_place) return Operand::read(view);
  std::vector<std::byte>& dense = ticket.dense.at(which);
  dense.resize(static_cast<std::size_t>(box.length * size_of(view.dtype())));
  copy_range(view, box.first, box.length, dense.data());
  return Operand::read({dense.data(), Layout(view.dtype(), {1, 1, box.length})});
}

// An item is a piece, or else a line.
Fault ReduceStage::check_item(const Part& part, const Sample& sample, std::int64_t item,
                              bool in_full) const {
  const std::int64_t each = part.span == 0 ? 1 : part.pieces();
  const std::int64_t span = part.span == 0 ? part.box.length : part.span;
  const std::int64_t line = item / each;
  const std::int64_t first = item % each * span;
  const auto at = [&](const ArrayView& view) {
    return line_of(view, line / part.box.inner, line % part.box.inner);
  };
  Line x = at(sample.results[1]).part(first, span);
  Line y = at(sample.results.back()).part(first, span);
  std::optional<ExpectedLine> expected;
  if (fused_ != nullptr) {
    x = y = {nullptr, problem_.x, 0, std::min(span, part.box.length - first)};
    const std::int64_t start = lines_.first_within(part.box) + first;
    if (in_full)
      x = y = expected.emplace(fused_->steps, sample.results, line, start, x.length).line();
  }
  const Doubt doubt = expected ? expected->doubt() : Doubt();
  const void* found = at(sample.results[0]).address(item % each);
  const auto* words = static_cast<const std::uint64_t*>(found);
  const Fault fault = part.span == 0 ? check_result(problem_, x, y, found, doubt)
                      : in_full      ? check_state(problem_, x, y, words, doubt)
                                     : quick_check_state(problem_, x, words);
  if (!fault) return std::nullopt;
  return detail::concat("line ", part.lines.first + line, ", from element ", part.box.first + first,
                        ": ", *fault);
}

Fault ReduceStage::check_ticket(const detail::Ticket& ticket, const Sample& sample,
                                detail::ThreadTeam&) const {
  const Part& part = static_cast<const PartTicket&>(ticket).part;
  const std::int64_t items = part.box.lines() * (part.span == 0 ? 1 : part.pieces());
  if (items == 0) return std::nullopt;
  detail::Random random(sample.seed);
  Fault fault;
  for (std::int64_t done = 0; part.span != 0 && done < std::min(items, quick_checks) && !fault;
       ++done) {
    fault = check_item(part, sample, done == 0 ? items - 1 : random.below(items), false);
  }

  // A device may read all of a resident array sooner than the host reads one item. Then only some
  // tasks are checked, at random, so that the cost is within the effort on average.
  const bool quick =
      problem_.fixed_tree || is_integer(problem_.result) || problem_.fold == Fold::extreme;
  const double length =
      static_cast<double>(part.span == 0 ? part.box.length : std::min(part.span, part.box.length));
  const double making = fused_ != nullptr ? ExpectedLine::cost_of_an_element(fused_->steps) : 0;
  const double cost = (length + 32) * ((quick ? 2 : 8) + (lines_.columnar() ? 4 : 0) + making);
  const double affordable =
      (least_effort + shortest_piece * std::min(making, 8192.0) + 2 * sample.effort) / cost;
  const auto tries = std::min(
      {static_cast<std::int64_t>(affordable + (random.signed_unit() + 1) / 2), items, most_checks});
  for (std::int64_t done = 0; done < tries && !fault; ++done) {
    fault = check_item(part, sample, done == 1 ? items - 1 : random.below(items), true);
  }
  return fault;
}

ReduceStage::Strips::iterator ReduceStage::strip_of(const Part& part) {
  return std::ranges::find(strips_, part.lines.first, [](Strip& one) { return one.lines.first; });
}

void ReduceStage::hand_back(detail::Ticket& ticket) {
  const Part& part = static_cast<const PartTicket&>(ticket).part;
  if (part.span == 0) return line_runs_.hand_back(part.lines);
  strip_of(part)->elements.hand_back({part.box.first, part.box.length});
}

void ReduceStage::finish(detail::Ticket& ticket) {
  Part& part = static_cast<PartTicket&>(ticket).part;
  if (part.span == 0) return line_runs_.finish(part.lines);
  const auto strip = strip_of(part);
  strip->elements.finish({part.box.first, part.box.length});
  if (const std::int64_t first = part.box.first; first > strip->joined) {
    strip->early.emplace(first, std::move(part));
    return;
  }
  join_pieces(*strip, part);
  while (const auto next = strip->early.extract(strip->joined)) join_pieces(*strip, next.mapped());
  if (!strip->elements.done()) return;
  hold_results(*strip);
  line_runs_.finish(strip->lines);
  strips_.erase(strip);
}

// As in adding to a binary counter, each carry joins two subtrees of one size.
void ReduceStage::join_pieces(Strip& strip, const Part& part) const {
  const std::int64_t lines = strip.lines.count;
  const std::int64_t count = part.pieces();
  for (std::int64_t piece = 0; piece < count; ++piece) {
    const std::int64_t length = std::min(part.span, part.box.length - piece * part.span);
    for (std::int64_t line = 0; line < lines; ++line) {
      const std::uint64_t* words = &part.words[(line * count + piece) * LOCUM_REDUCE_WORDS];
      strip.subtrees.push_back(read_state(problem_, words));
    }
    const bool last = strip.joined + length == lines_.length();
    for (std::int64_t size = part.span; size <= strip.joined; size *= 2) {
      if ((strip.joined & size) == 0 && !last) break;
      if ((strip.joined & size) == 0) continue;
      const auto right = strip.subtrees.end() - lines;
      for (std::int64_t line = 0; line < lines; ++line) {
        merge(problem_, right[line - lines], size, right[line]);
      }
      strip.subtrees.erase(right, strip.subtrees.end());
    }
    strip.joined += length;
  }
}

void ReduceStage::hold_results(const Strip& strip) {
  const Box& box = strip.box;
  const ArrayView results = lines_.output(box);
  for (std::int64_t line = 0; line < box.lines(); ++line) {
    const void* address = line_of(results, line / box.inner, line % box.inner).address(0);
    held_.emplace_back(const_cast<void*>(address),
                       reduction::finish(problem_, strip.subtrees[line]));
  }
}

void ReduceStage::write_held_results() const {
  for (const auto& [address, scalar] : held_) {
    std::memcpy(address, scalar.bytes.data(), static_cast<std::size_t>(size_of(problem_.result)));
  }
}

}  // namespace locum::reduction
