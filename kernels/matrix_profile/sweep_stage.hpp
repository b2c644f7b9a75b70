// The stage that compares every pair of windows.
#pragma once

#include <bit>

#include "internal/tickets.hpp"
#include "matrix_profile/block.hpp"
#include "matrix_profile/nearest.hpp"
#include "matrix_profile/pairs.hpp"
#include "random.hpp"

namespace locum::mp {

inline std::uint64_t pack(float gap, std::uint32_t index) {
  return std::uint64_t{std::bit_cast<std::uint32_t>(gap)} << 32 | index;
}
inline float gap_of(std::uint64_t best) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(best >> 32));
}
inline std::uint32_t index_of(std::uint64_t best) { return static_cast<std::uint32_t>(best); }

/// Searches blocks of cells, and merges what each task finds into the nearest so far. A block that
/// is too large for the device is halved until it fits, so a failed task is simply cut again.
class SweepStage final : public detail::TicketStage {
 public:
  /// `of_columns` may be `&of_rows`, or null if the columns' nearest are not wanted.
  SweepStage(const Pairs& pairs, const std::vector<Block>& blocks, Nearest& of_rows,
             Nearest* of_columns);

  const Program& program() const override { return pairs_.program(ranks_); }
  bool done() const override { return pending_.empty() && out_ == 0; }
  Work remaining() const override;
  std::unique_ptr<detail::Ticket> take(const Work& limit) override;
  Fault check_ticket(const detail::Ticket& ticket, const Sample& sample,
                     detail::ThreadTeam& team) const override;
  void finish(detail::Ticket& ticket) override;
  void hand_back(detail::Ticket& ticket) override;

 private:
  struct Side {
    Axis axis;
    Nearest* nearest;
    std::vector<Array> spare{};  ///< For `Part::best`, because fresh pages are slow.
  };
  /// A task's windows of one side.
  struct Part {
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::int64_t slot = 0;
    Array best{};             ///< Each window's packed gaps and indices, which the task updates.
    std::size_t operand = 0;  ///< Where the task has those.
    /// Windows sent with no gap to beat, which must be answered.
    std::vector<std::int64_t> probes{};
  };
  struct BlockTicket : detail::Ticket {
    Block block{};
    Part rows;
    Part columns;
  };

  double bytes_per_window() const;
  Work work_of(const Block& block) const;
  bool fits(const Block& block, const Work& limit) const;
  void add_operands(Side& side, Part& part, Task& task);
  void merge(Side& side, Part& part, const Part& other);

  const Pairs& pairs_;
  double least_cells_;
  std::int64_t ranks_;
  Side rows_;
  Side columns_;
  std::vector<Block> pending_;  ///< The next is last.
  int out_ = 0;
  double cells_left_ = 0;
  detail::Random random_{1};
};

}  // namespace locum::mp
