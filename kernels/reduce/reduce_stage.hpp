// The stage that runs a reduction.
#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <vector>

#include "reduce/fused.hpp"
#include "reduce/lines.hpp"
#include "reduce/state.hpp"
#include "runs.hpp"

namespace locum::reduction {

/// Reduces every line. Where lines are many, a task takes them whole and writes their results.
/// Where they are few, or too long for a task, it returns the states of their pieces: those are
/// short enough to check, and the host joins them in one fixed order.
class ReduceStage final : public detail::TicketStage {
 public:
  /// The arguments are those of `Lines`. With `fused`, which outlives the stage, the inputs are its
  /// arrays. Without it, lines are scattered only if there is one, and the inputs are on the host.
  ReduceStage(const Problem& problem, std::span<const ArrayView> inputs, const MutableView& result,
              AxisSet reduced, const FusedProgram* fused = nullptr);

  const Program& program() const override { return program_; }
  bool done() const override { return line_runs_.done(); }
  Work remaining() const override;
  std::unique_ptr<detail::Ticket> take(const Work& limit) override;
  Fault check_ticket(const detail::Ticket& ticket, const Sample& sample,
                     detail::ThreadTeam& team) const override;
  void finish(detail::Ticket& ticket) override;
  void hand_back(detail::Ticket& ticket) override;

  /// Whether some results were finished on the host, and wait for `write_held_results`.
  bool holds_results() const { return !held_.empty(); }
  void write_held_results() const;

 private:
  /// Some elements of some lines.
  struct Part {
    detail::Run lines;
    Box box;
    std::int64_t span = 0;  ///< Of its pieces; 0 if its task writes results.
    std::vector<std::uint64_t> words{};

    std::int64_t pieces() const { return std::max<std::int64_t>(1, (box.length - 1) / span + 1); }
  };
  /// Lines that are being reduced in pieces.
  struct Strip {
    detail::Run lines;
    Box box;
    detail::Runs elements;
    std::int64_t joined = 0;
    /// Finished subtrees: for each one bit of `joined`, a state for each line.
    std::vector<State> subtrees{};
    std::map<std::int64_t, Part> early{};  ///< Finished before the elements ahead of them.
  };
  using Strips = boost::container::small_vector<Strip, 1>;
  struct PartTicket : detail::Ticket {
    Part part;
    std::array<std::vector<std::byte>, 2> dense;  ///< Its part of a scattered line.
  };

  bool choose_part(std::int64_t room, bool checked, Part& part);
  bool choose_lines(std::int64_t room, Part& part);
  void choose_pieces(Strip& strip, std::int64_t room, bool checked, Part& part) const;
  void describe(PartTicket& ticket, bool in_place) const;
  Operand input(PartTicket& ticket, std::size_t which, bool in_place) const;
  Fault check_item(const Part& part, const Sample& sample, std::int64_t item, bool in_full) const;
  Strips::iterator strip_of(const Part& part);
  void join_pieces(Strip& strip, const Part& part) const;
  void hold_results(const Strip& strip);

  Problem problem_;
  const FusedProgram* fused_;
  const Program& program_;
  Lines lines_;
  Work each_;  ///< Of one element.
  detail::Runs line_runs_;
  Strips strips_;
  std::vector<std::pair<void*, Scalar>> held_;
};

}  // namespace locum::reduction
