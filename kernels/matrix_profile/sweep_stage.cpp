// Cuts blocks into sweep tasks, and merges their results.
#include "matrix_profile/sweep_stage.hpp"

#include "matrix_profile/steps.hpp"
#include "matrix_profile/sweep_check.hpp"

namespace locum::mp {
namespace {

constexpr std::int64_t longest_side = std::int64_t{1} << 30;
constexpr std::int64_t shortest_side = 128;
constexpr int probes_per_side = 3;

/// One window's bests, as a task returned them.
struct Found {
  Candidate operator()(std::int64_t rank) const {
    const std::uint32_t index = index_of(bests[rank * stride]);
    return {gap_of(bests[rank * stride]), index == LOCUM_MP_NONE ? -1 : first + index};
  }

  void drop_known(const Nearest& nearest, std::int64_t list) const {
    std::int64_t kept = 0;
    for (std::int64_t rank = 0; rank < nearest.ranks && (*this)(rank).index >= 0; ++rank) {
      if (!nearest.holds(list, (*this)(rank).index)) bests[kept++ * stride] = bests[rank * stride];
    }
    if (kept < nearest.ranks) bests[kept * stride] = LOCUM_MP_NONE;
  }

  std::uint64_t* bests;
  std::int64_t stride;
  std::int64_t first;  ///< The other side's first window in the task.
};

}  // namespace

SweepStage::SweepStage(const Pairs& pairs, const std::vector<Block>& blocks, Nearest& of_rows,
                       Nearest* of_columns)
    : pairs_(pairs),
      least_cells_(pairs.least_cells()),
      ranks_(of_rows.ranks),
      rows_{Axis::rows, &of_rows},
      columns_{Axis::columns, of_columns} {
  for (const Block& block : blocks) {
    if (const Block cells = block.trimmed(); cells.rows > 0) pending_.push_back(cells);
  }
  // Without any cell there is still one task, of an empty triangle, so that a device is named.
  if (pending_.empty()) pending_.push_back({0, 1, 0, 1, 1});
  for (const Block& block : pending_) cells_left_ += block.cells();
}

double SweepStage::bytes_per_window() const {
  const auto real = static_cast<std::int64_t>(size_of(pairs_.metric().type));
  return static_cast<double>(pairs_.layers() * ((LOCUM_MP_STEPS + 1) * real + 1 + 8 * ranks_));
}

Work SweepStage::remaining() const {
  const auto windows = static_cast<double>(pairs_.series(Axis::rows).windows() +
                                           pairs_.series(Axis::columns).windows());
  return {pairs_.operations_per_cell() * cells_left_,
          static_cast<double>(40 + 8 * ranks_) * windows};
}

// A block's first row and first column take a dot product for each cell. Each of a window's ranks
// changes hands several times, and moves those below it.
Work SweepStage::work_of(const Block& block) const {
  const auto samples = static_cast<double>(pairs_.window() * pairs_.layers());
  const auto moves = static_cast<double>(ranks_ * (ranks_ - 1));
  const auto edges = static_cast<double>(block.batch * (block.rows + block.columns));
  const auto windows = static_cast<double>(block.row_span() + block.column_span());
  const auto real = static_cast<double>(size_of(pairs_.metric().type));
  return {pairs_.operations_per_cell() * std::max(block.cells(), 0.0) +
              (4 * samples + 200 * moves) * edges,
          windows * bytes_per_window() + 2 * samples * real};
}

bool SweepStage::fits(const Block& block, const Work& limit) const {
  if (block.batch == 1 && std::max(block.rows, block.columns) <= shortest_side) return true;
  const Work work = work_of(block);
  const bool brief = work.operations <= limit.operations || block.cells() < least_cells_;
  return brief && work.bytes <= limit.bytes &&
         std::max(block.row_span(), block.column_span()) < longest_side;
}

std::unique_ptr<detail::Ticket> SweepStage::take(const Work& limit) {
  if (pending_.empty()) return nullptr;
  while (!fits(pending_.back(), limit)) {
    const auto [first, second] = pending_.back().halves();
    pending_.pop_back();
    if (second.rows > 0) pending_.push_back(second);
    if (first.rows > 0) pending_.push_back(first);
  }
  auto ticket = std::make_unique<BlockTicket>();
  const Block& block = ticket->block = pending_.back();
  ticket->rows = {block.row, block.row_span(), block.slot};
  ticket->columns = {block.column, block.column_span()};
  Task& task = ticket->task;
  pairs_.set_params({pairs_.window(), pairs_.metric().raw ? 1 : 0, block.rows, block.columns,
                     block.min_diagonal, block.batch, block.period},
                    task);
  task.operations = work_of(block).operations;
  task.operands.reserve(std::size_t{2} * LOCUM_MP_SIDE);
  add_operands(rows_, ticket->rows, task);
  add_operands(columns_, ticket->columns, task);
  pending_.pop_back();
  ++out_;
  return ticket;
}

void SweepStage::add_operands(Side& side, Part& part, Task& task) {
  const std::int64_t count = part.count;
  pairs_.add_operands(side.axis, part.first, count, task);
  if (side.nearest == nullptr) return;
  if (!side.spare.empty()) {
    part.best = std::move(side.spare.back());
    side.spare.pop_back();
  }
  const std::int64_t depth = pairs_.layers() * ranks_;
  if (part.best.size() < depth * count) part.best = Array(DType::u64, {depth * count});
  std::uint64_t* best = part.best.values<std::uint64_t>().data();
  const Nearest& nearest = *side.nearest;
  const auto fill = [&](std::int64_t at, std::int64_t length) {
    for (std::int64_t run = 0; run < depth; ++run) {
      const std::int64_t start = nearest.list(run / ranks_, part.slot + part.first);
      for (std::int64_t i = at; i < at + length; ++i) {
        best[run * count + i] = pack(nearest.get(start + i, ranks_ - 1).gap, LOCUM_MP_NONE);
      }
    }
  };
  pairs_.series(side.axis).team().share(count, least_windows / depth + 1, fill);
  // Late in a job a device may rightly improve nothing, and so would one that does nothing. A few
  // windows are therefore sent with no gap to beat, for the spot check to see them answered.
  for (int probe = 0; probe < probes_per_side; ++probe) {
    const std::int64_t line = part.probes.emplace_back(random_.below(count));
    for (std::int64_t run = 0; run < depth; ++run) {
      best[run * count + line] = pack(pairs_.no_gap(), LOCUM_MP_NONE);
    }
  }
  part.operand = task.operands.size();
  task.operands.push_back(Operand::update(part.best.view().slice(0, 0, depth * count)));
}

Fault SweepStage::check_ticket(const detail::Ticket& ticket, const Sample& sample,
                               detail::ThreadTeam& team) const {
  const auto& ours = static_cast<const BlockTicket&>(ticket);
  const auto check = [&](const Side& side, const Part& part) {
    if (side.nearest == nullptr) return Fault();
    const SweptSide swept{side.axis, ranks_, part.best.view().data<std::uint64_t>(),
                          sample.results[part.operand].data<std::uint64_t>(), part.probes};
    return check_sweep(pairs_, ours.block, swept, sample, team);
  };
  const Fault fault = check(rows_, ours.rows);
  return fault ? fault : check(columns_, ours.columns);
}

void SweepStage::merge(Side& side, Part& part, const Part& other) {
  if (side.nearest == nullptr) return;
  std::uint64_t* best = part.best.values<std::uint64_t>().data();
  const auto take_in = [&](std::int64_t at, std::int64_t length) {
    for (std::int64_t layer = 0; layer < pairs_.layers(); ++layer) {
      const std::int64_t start = side.nearest->list(layer, part.slot + part.first);
      for (std::int64_t i = at; i < at + length; ++i) {
        const Found found{best + layer * ranks_ * part.count + i, part.count, other.first};
        if (ranks_ > 1 && side.nearest->revisited) found.drop_known(*side.nearest, start + i);
        side.nearest->merge(start + i, found);
      }
    }
  };
  const std::int64_t least = least_windows / (pairs_.layers() * ranks_) + 1;
  pairs_.series(side.axis).team().share(part.count, least, take_in);
  side.spare.push_back(std::move(part.best));
}

void SweepStage::finish(detail::Ticket& ticket) {
  auto& ours = static_cast<BlockTicket&>(ticket);
  merge(rows_, ours.rows, ours.columns);
  merge(columns_, ours.columns, ours.rows);
  cells_left_ = std::max(0.0, cells_left_ - ours.block.cells());
  --out_;
}

void SweepStage::hand_back(detail::Ticket& ticket) {
  pending_.push_back(static_cast<const BlockTicket&>(ticket).block);
  least_cells_ /= 64;  // The device that takes over may be far slower.
  --out_;
}

}  // namespace locum::mp
