// Cuts blocks into sweep tasks, and merges their results.
#include "matrix_profile/sweep_stage.hpp"

#include "matrix_profile/programs.hpp"
#include "matrix_profile/steps.hpp"
#include "matrix_profile/sweep_check.hpp"

namespace locum::mp {
namespace {

constexpr double operations_per_cell = 6;
constexpr std::int64_t longest_side = std::int64_t{1} << 30;
constexpr std::int64_t shortest_side = 128;
constexpr int probes_per_side = 3;

}  // namespace

SweepStage::SweepStage(const Series& rows, const Series& columns, const std::vector<Block>& blocks,
                       Nearest& of_rows, Nearest* of_columns)
    : rows_{rows, &of_rows}, columns_{columns, of_columns} {
  for (const Block& block : blocks) {
    if (const Block cells = block.trimmed(); cells.rows > 0) pending_.push_back(cells);
  }
  // Without any cell there is still one task, of an empty triangle, so that a device is named.
  if (pending_.empty()) pending_.push_back({0, 1, 0, 1, 1});
  for (const Block& block : pending_) cells_left_ += block.cells();
}

const Program& SweepStage::program() const {
  const Metric& metric = rows_.series.metric();
  return program_for(metric.raw ? Step::raw_sweep : Step::sweep, metric.type);
}

Work SweepStage::remaining() const {
  const auto windows = static_cast<double>(rows_.series.windows() + columns_.series.windows());
  return {operations_per_cell * cells_left_, 48 * windows};
}

// A block's first row and first column take a dot product for each cell.
Work SweepStage::work_of(const Block& block) const {
  const auto window = static_cast<double>(rows_.series.window());
  const auto edges = static_cast<double>(block.batch * (block.rows + block.columns));
  const auto windows = static_cast<double>(block.row_span() + block.column_span());
  const auto real = static_cast<double>(size_of(rows_.series.type()));
  return {operations_per_cell * std::max(block.cells(), 0.0) + 4 * window * edges,
          windows * ((LOCUM_MP_STEPS + 1) * real + 9) + 2 * window * real};
}

bool SweepStage::fits(const Block& block, const Work& limit) const {
  if (block.batch == 1 && std::max(block.rows, block.columns) <= shortest_side) return true;
  const Work work = work_of(block);
  return work.operations <= limit.operations && work.bytes <= limit.bytes &&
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
  ticket->params = {rows_.series.window(),
                    rows_.series.metric().raw ? 1 : 0,
                    block.rows,
                    block.columns,
                    block.min_diagonal,
                    block.batch,
                    block.period};
  ticket->rows = {block.row, block.row_span(), block.slot};
  ticket->columns = {block.column, block.column_span()};
  Task& task = ticket->task;
  task.set_params(ticket->params);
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
  side.series.add_sweep_operands(part.first, count, task);
  if (side.nearest == nullptr) return;
  if (!side.spare.empty()) {
    part.best = std::move(side.spare.back());
    side.spare.pop_back();
  }
  if (part.best.size() < count) part.best = Array(DType::u64, {count});
  const auto best = part.best.values<std::uint64_t>();
  const float* gaps = side.nearest->gap.data() + part.slot + part.first;
  side.series.team().share(count, least_windows, [&](std::int64_t at, std::int64_t length) {
    for (std::int64_t i = at; i < at + length; ++i) best[i] = pack(gaps[i], LOCUM_MP_NONE);
  });
  // Late in a job a device may rightly improve nothing, and so would one that does nothing. A few
  // windows are therefore sent with no gap to beat, for the spot check to see them answered.
  for (int probe = 0; probe < probes_per_side; ++probe) {
    best[part.probes.emplace_back(random_.below(count))] =
        pack(side.series.metric().no_gap(), LOCUM_MP_NONE);
  }
  task.operands.push_back(Operand::update(part.best.view().slice(0, 0, count)));
}

Fault SweepStage::check_ticket(const detail::Ticket& ticket, const Sample& sample,
                               detail::ThreadTeam& team) const {
  const auto& ours = static_cast<const BlockTicket&>(ticket);
  const auto check = [&](Axis axis, const Side& side, const Part& part) {
    if (side.nearest == nullptr) return Fault();
    return check_sweep(ours.params, side.series.metric(), ours.task, sample, axis, part.probes,
                       team);
  };
  const Fault fault = check(Axis::rows, rows_, ours.rows);
  return fault ? fault : check(Axis::columns, columns_, ours.columns);
}

void SweepStage::merge(Side& side, Part& part, const Part& other) {
  if (side.nearest == nullptr) return;
  const auto best = part.best.values<std::uint64_t>();
  float* gaps = side.nearest->gap.data() + part.slot + part.first;
  std::int64_t* indices = side.nearest->index.data() + part.slot + part.first;
  side.series.team().share(part.count, least_windows, [&](std::int64_t at, std::int64_t length) {
    for (std::int64_t i = at; i < at + length; ++i) {
      if (index_of(best[i]) == LOCUM_MP_NONE || !(gap_of(best[i]) < gaps[i])) continue;
      gaps[i] = gap_of(best[i]);
      indices[i] = other.first + index_of(best[i]);
    }
  });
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
  --out_;
}

}  // namespace locum::mp
