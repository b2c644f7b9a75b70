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

void SweepStage::cut(const Work& limit, Task& task) {
  while (!fits(pending_.back(), limit)) {
    const auto [first, second] = pending_.back().halves();
    pending_.pop_back();
    if (second.rows > 0) pending_.push_back(second);
    if (first.rows > 0) pending_.push_back(first);
  }
  const Block& block = pending_.back();
  params_ = {rows_.series.window(),
             rows_.series.metric().raw ? 1 : 0,
             block.rows,
             block.columns,
             block.min_diagonal,
             block.batch,
             block.period};
  task.set_params(params_);
  task.operations = work_of(block).operations;
  task.operands.reserve(std::size_t{2} * LOCUM_MP_SIDE);
  rows_.slot = block.slot;
  add_operands(rows_, block.row, block.row_span(), task);
  add_operands(columns_, block.column, block.column_span(), task);
}

void SweepStage::add_operands(Side& side, std::int64_t first, std::int64_t count, Task& task) {
  side.first = first;
  side.count = count;
  side.series.add_sweep_operands(first, count, task);
  if (side.nearest == nullptr) return;
  if (side.best.size() < count) side.best = Array(DType::u64, {count});
  const auto best = side.best.values<std::uint64_t>();
  const float* gaps = side.nearest->gap.data() + side.slot + first;
  side.series.team().share(count, least_windows, [&](std::int64_t at, std::int64_t length) {
    for (std::int64_t i = at; i < at + length; ++i) best[i] = pack(gaps[i], LOCUM_MP_NONE);
  });
  // Late in a job a device may rightly improve nothing, and so would one that does nothing. A few
  // windows are therefore sent with no gap to beat, for the spot check to see them answered.
  side.probes.clear();
  for (int probe = 0; probe < probes_per_side; ++probe) {
    best[side.probes.emplace_back(random_.below(count))] =
        pack(side.series.metric().no_gap(), LOCUM_MP_NONE);
  }
  task.operands.push_back(Operand::update(side.best.view().slice(0, 0, count)));
}

Fault SweepStage::spot_check(const Task& task, const Sample& sample) const {
  const auto check = [&](Axis axis, const Side& side) {
    if (side.nearest == nullptr) return Fault();
    return check_sweep(params_, side.series, task, sample, axis, side.probes);
  };
  const Fault fault = check(Axis::rows, rows_);
  return fault ? fault : check(Axis::columns, columns_);
}

void SweepStage::merge(const Side& side, const Side& other) {
  if (side.nearest == nullptr) return;
  const auto best = side.best.values<std::uint64_t>();
  float* gaps = side.nearest->gap.data() + side.slot + side.first;
  std::int64_t* indices = side.nearest->index.data() + side.slot + side.first;
  side.series.team().share(side.count, least_windows, [&](std::int64_t at, std::int64_t length) {
    for (std::int64_t i = at; i < at + length; ++i) {
      if (index_of(best[i]) == LOCUM_MP_NONE || !(gap_of(best[i]) < gaps[i])) continue;
      gaps[i] = gap_of(best[i]);
      indices[i] = other.first + index_of(best[i]);
    }
  });
}

void SweepStage::advance() {
  merge(rows_, columns_);
  merge(columns_, rows_);
  cells_left_ = std::max(0.0, cells_left_ - pending_.back().cells());
  pending_.pop_back();
}

}  // namespace locum::mp
