// In each round, the challengers are built and proved side by side, and then timed one at a time.
// One that seems faster than the leader must win a duel with it, and give the same answer.
#include "contest.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <limits>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "shape_model.hpp"

namespace locum::tuning {
namespace {

using detail::concat;
using Seconds = std::chrono::duration<double>;

// A winner is this much faster in the median of the duel's pairs, and loses at most one of them.
// One of two equal shapes does that by luck less than once in fifty duels.
constexpr double least_gain = 1.03;
constexpr int pairs_in_a_duel = 9;

constexpr double longest_call = 0.06;
constexpr Seconds shortest_sample{0.01};

/// A shape in a runtime of its own, where its failure harms no other. Functions throw `Error`.
class Seat {
 public:
  Seat(Runtime& runtime, const ContestRules& rules) : runtime_(&runtime), rules_(&rules) {}

  std::size_t shape() const { return shape_; }

  void assign(std::size_t shape) {
    shape_ = shape;
    failed_ = false;
  }

  /// Builds the shape and proves it, by a small call.
  void enter() {
    const Workload& workload = rules_->workload;
    const Control control = rules_->control();
    detail::try_shape(*runtime_, rules_->tunable, rules_->tunable.shapes[shape_], control);
    workload.load(*runtime_, workload.type, workload.least_size, control)(control);
  }

  bool failed() const { return failed_; }
  void fail() {
    failed_ = true;
    size_ = 0;  // The operands may be spoiled.
  }

  Run run(std::int64_t size, const Control& control) {
    if (size != size_) {
      loaded_ = nullptr;
      size_ = 0;
      loaded_ = rules_->workload.load(*runtime_, rules_->workload.type, size, control);
      size_ = size;
    }
    return loaded_(control);
  }

  /// The least time that the device took, over a few calls if they are brief.
  double sample(std::int64_t size, const Control& control) {
    double least = std::numeric_limits<double>::infinity();
    const auto start = Clock::now();
    do {
      least = std::min(least, device_seconds(run(size, control)));
    } while (Clock::now() - start < shortest_sample);
    return least;
  }

 private:
  double device_seconds(const Run& run) const {
    double seconds = 1e-9;
    for (const Report& report : run.reports) {
      for (const Report::Stage& stage : report.stages) {
        if (stage.device == rules_->tunable.device.id) seconds += stage.seconds;
      }
    }
    return seconds;
  }

  Runtime* runtime_;
  const ContestRules* rules_;
  std::size_t shape_ = 0;
  bool failed_ = false;
  std::int64_t size_ = 0;
  Loaded loaded_;
};

class Contest {
 public:
  Contest(Runtime& runtime, std::span<Runtime> seats, const ContestRules& rules,
          Tuning::Result& result)
      : runtime_(runtime), rules_(rules), result_(result), model_(rules.tunable.shapes) {
    for (Runtime& seat : seats) seats_.emplace_back(seat, rules);
  }

  void run() {
    const std::size_t start = rules_.from_scratch ? model_.smallest() : number_of(result_.after);
    model_.record(start, leaders_speed_);
    std::vector<std::size_t> first{number_of(rules_.suggestion)};
    if (!rules_.from_scratch) first.push_back(0);
    Clock::duration last_round{};
    do {
      const auto began = Clock::now();
      const std::vector<std::size_t> shapes = model_.choose(seats_.size() - 1, first);
      if (shapes.empty()) return;
      std::vector<std::future<void>> entering = enter(shapes);
      if (result_.tried == 0) seat_first_leader(start);
      judge(entering);
      last_round = Clock::now() - began;
    } while (Clock::now() + last_round / 2 < rules_.turn_end);
  }

 private:
  const std::string& name_of(const Seat& seat) const { return rules_.tunable.shapes[seat.shape()]; }
  Seat& leader() { return seats_.back(); }

  /// Past the end if it is not listed.
  std::size_t number_of(const std::string& shape) const {
    const auto& shapes = rules_.tunable.shapes;
    return static_cast<std::size_t>(std::ranges::find(shapes, shape) - shapes.begin());
  }

  bool cut_short() const { return rules_.stop.stop_requested() || Clock::now() >= rules_.end; }

  std::vector<std::future<void>> enter(const std::vector<std::size_t>& shapes) {
    std::vector<std::future<void>> entering;
    entering.reserve(shapes.size());
    for (const std::size_t shape : shapes) {
      Seat& seat = seats_[entering.size()];
      seat.assign(shape);
      entering.push_back(
          std::async(std::launch::async | std::launch::deferred, &Seat::enter, &seat));
    }
    return entering;
  }

  void seat_first_leader(std::size_t shape) {
    try {
      leader().assign(shape);
      leader().enter();
    } catch (const Error& error) {
      if (cut_short() || shape == 0) throw;
      note_failure(leader(), error.what());
      leader().assign(0);
      leader().enter();
      model_.record(0, leaders_speed_);
    }
    keep_leader();
    result_.before = result_.after;
  }

  void keep_leader() {
    result_.after = name_of(leader());
    detail::keep_shape(runtime_, rules_.tunable, result_.after);
  }

  void judge(std::vector<std::future<void>>& entering) {
    for (std::size_t seat = 0; seat < entering.size(); ++seat) {
      survives(seats_[seat], [&] { entering[seat].get(); });
    }
    result_.tried += std::ssize(entering);
    // Times on work that was too small for the new leader may mislead, so they are taken again.
    do {
      time_leader();
    } while (find_winner(std::span(seats_).first(entering.size())) && work_should_grow());
  }

  bool find_winner(std::span<Seat> challengers) {
    std::vector<std::pair<double, Seat*>> gains;
    for (Seat& seat : challengers) {
      double gain = 0;
      if (!survives(seat, [&] { gain = quick_gain(seat); })) continue;
      record(seat, gain);
      if (gain > least_gain) gains.emplace_back(gain, &seat);
    }
    std::ranges::sort(gains, std::greater());
    return std::ranges::any_of(gains, [&](const auto& one) { return takes_lead(*one.second); });
  }

  /// The work grows as faster leaders are found, so that a call's fixed costs stay a small part.
  bool work_should_grow() const {
    return leaders_seconds_ * rules_.workload.growth < longest_call && fits(2 * size_);
  }

  void time_leader() {
    for (;; size_ *= 2) {
      const Run warming = leader().run(size_, rules_.control());
      leaders_seconds_ = leader().sample(size_, rules_.control());
      if (work_should_grow()) continue;
      if (answer_size_ != size_) answer_ = warming.answer(rules_.control());
      answer_size_ = size_;
      return;
    }
  }

  /// All the seats together may take a quarter of the device's memory.
  bool fits(std::int64_t size) const {
    const DeviceInfo& device = rules_.tunable.device;
    const Workload& workload = rules_.workload;
    const auto within = [](std::int64_t bytes, std::int64_t limit) {
      return limit == 0 || bytes < limit;
    };
    const std::int64_t square = workload.squares == 0 ? 0 : size * size * size_of(workload.type);
    return size <= workload.most_size && within(square, device.largest_buffer_bytes) &&
           within(4 * square * workload.squares * std::ssize(seats_), device.memory_bytes);
  }

  /// For a challenger's calls, which need not be seen to their end if it is hopeless.
  Control impatient() const {
    const auto patience = std::chrono::ceil<Clock::duration>(Seconds(2 + 20 * leaders_seconds_));
    return {std::min(Clock::now() + patience, rules_.end), rules_.stop};
  }

  /// Its speed over the leader's. Where calls are long, a poor shape is found out on less work.
  double quick_gain(Seat& seat) {
    for (const int halvings : {2, 1}) {
      const std::int64_t size = size_ >> halvings;
      if (leaders_seconds_ < shortest_sample.count() || size < rules_.workload.least_size) continue;
      const double seconds = seat.sample(size, impatient());
      if (seconds < leaders_seconds_ + shortest_sample.count()) continue;
      return leaders_seconds_ / seconds / std::pow(rules_.workload.growth, halvings);
    }
    seat.run(size_, impatient());  // A runtime's first tasks are small.
    return leaders_seconds_ / seat.sample(size_, impatient());
  }

  bool takes_lead(Seat& seat) {
    std::vector<double> gains;
    int pairs_lost = 0;
    while (std::ssize(gains) < pairs_in_a_duel && pairs_lost < 2) {
      const double theirs = leader().sample(size_, rules_.control());
      const auto race = [&] { gains.push_back(theirs / seat.sample(size_, impatient())); };
      if (!survives(seat, race)) return false;
      pairs_lost += gains.back() > 1 ? 0 : 1;
    }
    std::ranges::sort(gains);
    const double median = gains[gains.size() / 2];
    record(seat, median);
    if (pairs_lost >= 2 || median <= least_gain) return false;
    if (!survives(seat, [&] { check_answer(seat); })) return false;
    std::swap(seat, leader());
    leaders_speed_ *= median;
    leaders_seconds_ /= median;
    result_.speed_up *= median;
    keep_leader();
    log(leader(), "is kept");
    return true;
  }

  /// Proofs are small, and a shape may go wrong only at full size.
  void check_answer(Seat& seat) {
    const std::vector<double> answer = seat.run(size_, impatient()).answer(rules_.control());
    const auto near = [&](double a, double b) {
      return std::abs(a - b) <= rules_.workload.tolerance;
    };
    if (!std::ranges::equal(answer, answer_, near)) {
      throw Error(Outcome::wrong_result, "its answer differs from that of the shape in use");
    }
  }

  void record(const Seat& seat, double gain) {
    model_.record(seat.shape(), leaders_speed_ * gain);
    log(seat, concat("has ", std::lround(100 * gain), "% of the leader's speed"));
  }

  /// Runs a step of a challenger's trial, unless it has failed already.
  bool survives(Seat& seat, const std::function<void()>& step) try {
    if (seat.failed()) return false;
    step();
    return true;
  } catch (const Error& error) {
    if (cut_short()) throw;
    const bool slow = error.outcome() == Outcome::cancelled;
    note_failure(seat, slow ? "it is far too slow" : error.what());
    result_.failed += slow ? 0 : 1;
    return false;
  }

  void note_failure(Seat& seat, std::string_view why) {
    seat.fail();
    model_.record(seat.shape(), 0);
    log(seat, concat("loses: ", why));
  }

  void log(const Seat& seat, std::string_view news) {
    detail::log_info(runtime_, concat("tuning ", result_.kernel, ' ', result_.program, " on ",
                                      result_.device, ": ", name_of(seat), ' ', news));
  }

  Runtime& runtime_;
  const ContestRules& rules_;
  Tuning::Result& result_;
  ShapeModel model_;
  std::vector<Seat> seats_;
  std::int64_t size_ = rules_.workload.least_size;
  double leaders_speed_ = 1;  ///< As a multiple of the first leader's.
  double leaders_seconds_ = 0;
  std::vector<double> answer_;
  std::int64_t answer_size_ = 0;
};

}  // namespace

void hold_contest(Runtime& runtime, std::span<Runtime> seats, const ContestRules& rules,
                  Tuning::Result& result) {
  Contest(runtime, seats, rules, result).run();
}

}  // namespace locum::tuning
