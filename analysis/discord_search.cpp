// Discords without the whole profile. Rows are taken by falling bound, and a row whose distance is
// exact and no less than every other bound is the next discord.
#include <cmath>

#include "best_rows.hpp"
#include "internal/forecast.hpp"
#include "internal/host_work.hpp"
#include "locum/findings.hpp"
#include "matrix_profile/arguments.hpp"
#include "matrix_profile/bounded_profile.hpp"

namespace locum {
namespace {

/// The search gives way to the whole profile rather than cost more than this share of it.
constexpr double search_share = 1.0 / 12;
/// The progress once every sweep is done. The rest is for measuring.
constexpr double progress_after_sweeps = 0.99;
/// What it takes to start and end a task: on the host in cells, and in a worker in seconds.
constexpr double task_cells_per_thread = 5e4;
constexpr double task_seconds_away = 1e-3;

class DiscordSearch {
 public:
  DiscordSearch(Job& job, mp::BoundedProfile& profile, std::int64_t window, std::int64_t count)
      : job_(job),
        profile_(profile),
        window_(window),
        count_(count),
        budget_(search_share * profile.whole_cost()) {}

  std::vector<Finding> run(int threads) {
    if (!plan(threads) || !search()) {
      const double done = share_of(spent_);
      const detail::JobPart part(job_, done, progress_after_sweeps - done);
      profile_.sweep_whole();
      profile_.measure();
    }
    std::vector<Finding> found;
    for (const std::int64_t row : next_round().leaders) {
      found.push_back({row, profile_.neighbor(row), profile_.distances()[row]});
    }
    return found;
  }

 private:
  struct Round {
    std::vector<std::int64_t> leaders;  ///< The discords among the rows of swept groups.
    std::vector<std::int64_t> rivals;   ///< Other groups, with a bound that may displace those.
    double cost = 0;                    ///< Of widening the rivals.
  };

  bool could_pay() const {
    return profile_.seed_cost() + static_cast<double>(count_) * profile_.group_cost() < budget_;
  }

  /// Sets the cost of a task, and returns whether a search could pay. A device that must screen,
  /// for want of doubles, is far slower at small blocks than the costs say.
  bool plan(int threads) {
    profile_.set_task_cost(task_cells_per_thread * threads);
    if (!could_pay()) return false;
    const detail::Forecast whole = profile_.forecast_whole();
    if (whole.found && !whole.on_host) {
      profile_.set_task_cost(profile_.whole_cost() * task_seconds_away / whole.seconds);
    }
    return whole.found && could_pay();
  }

  /// Returns whether the discords were found within the budget.
  bool search() {
    spend(profile_.seed_cost(), [&] { profile_.seed(); });
    const auto is_exact = [&](std::int64_t row) {
      return profile_.measured(profile_.group_of(row));
    };
    for (;;) {
      const Round round = next_round();
      if (spent_ + round.cost > budget_) return false;
      if (!round.rivals.empty()) {
        spend(round.cost, [&] { profile_.widen(round.rivals); });
      } else if (std::ranges::all_of(round.leaders, is_exact)) {
        return true;
      } else {
        profile_.measure();
      }
    }
  }

  /// A round has a share of what all before it cost: large enough that rounds are few, and small
  /// enough that little is swept in vain before the leaders are known.
  Round next_round() const {
    const double quota = spent_ / 16;
    Round round;
    analysis::TakenWindows taken(window_);
    std::vector<bool> is_rival(static_cast<std::size_t>(profile_.groups()));
    const auto eligible = [&](std::int64_t row) {
      return !is_rival[profile_.group_of(row)] && !taken.near(row);
    };
    const auto take = [&](std::int64_t row) {
      if (std::ssize(round.leaders) == count_ || round.cost > quota) return;
      if (const std::int64_t group = profile_.group_of(row); profile_.swept(group)) {
        taken.add(row);
        round.leaders.push_back(row);
      } else {
        is_rival[group] = true;
        round.rivals.push_back(group);
        round.cost += profile_.widening_cost(group);
      }
    };
    const std::int64_t most_rivals = std::min(
        profile_.groups(), static_cast<std::int64_t>(quota / (profile_.task_cost() + 1)) + 1);
    const std::int64_t most_leaders =
        std::min<std::int64_t>(count_, std::ssize(profile_.distances()));
    analysis::take_best_rows(profile_.distances(), -1, most_leaders + most_rivals, eligible, take);
    return round;
  }

  template <class Sweep>
  void spend(double cost, const Sweep& sweep) {
    const detail::JobPart part(job_, share_of(spent_), share_of(cost));
    sweep();
    spent_ += cost;
  }

  /// Of the whole profile.
  double share_of(double cost) const { return cost > 0 ? search_share * cost / budget_ : 0; }

  Job& job_;
  mp::BoundedProfile& profile_;
  std::int64_t window_;
  std::int64_t count_;
  double budget_;
  double spent_ = 0;
};

/// Lists the stages once for each place where they ran, as a whole profile's report would.
void fold_rounds(std::vector<Report::Stage>& stages) {
  const auto key = [](const Report::Stage& one) {
    return std::tie(one.name, one.device, one.variant);
  };
  std::vector<Report::Stage> folded;
  for (const Report::Stage& stage : stages) {
    const auto like = std::ranges::find(folded, key(stage), key);
    if (like == folded.end() || stage.name == "prepare") {
      folded.push_back(stage);
    } else {
      like->seconds += stage.seconds;
    }
  }
  stages = std::move(folded);
}

/// `against` is null for a self-join.
Discords discords_of(Runtime& runtime, const Input& series, const Input* against,
                     std::int64_t count, const ProfileOptions& options) {
  const std::int64_t window = options.window;
  const Control& control = options.control;
  std::vector<Dims> shapes{series.shape()};
  if (against != nullptr) shapes.push_back(against->shape());
  Job job(runtime, control, LOCUM_MP_KERNEL, series.dtype(), std::move(shapes));
  const ArrayView a = mp::checked_series(job, series, "the series", window, control);
  const ArrayView b = against == nullptr
                          ? a
                          : mp::checked_series(job, *against, "the second series", window, control);
  const Profile blank = mp::checked_options(job, options, against == nullptr);
  if (options.left_right) job.reject("discords have no left and right neighbours");
  if (const Fault fault = mp::check_count(count, "discords")) job.reject(*fault);

  const mp::Encoding encoding = mp::sweep_encoding_for(job, a, b, options.raw, window);
  mp::Series rows(a, encoding, window, job.thread_team());
  mp::prepare(job, rows, a.size());
  std::optional<mp::Series> columns;
  if (against != nullptr) {
    mp::prepare(job, columns.emplace(b, encoding, window, job.thread_team()), b.size());
  }
  mp::BoundedProfile profile(job, rows, columns ? *columns : rows, blank);
  Discords found{DiscordSearch(job, profile, window, count).run(detail::host_threads(runtime))};
  found.without_neighbor =
      std::ranges::count_if(profile.distances(), [](double one) { return std::isnan(one); });
  found.report = job.finish();
  fold_rounds(found.report.stages);
  return found;
}

}  // namespace

Discords find_discords(Runtime& runtime, const Input& series, std::int64_t count,
                       const ProfileOptions& options) {
  return discords_of(runtime, series, nullptr, count, options);
}

Discords find_discords(Runtime& runtime, const Input& series, const Input& against,
                       std::int64_t count, const ProfileOptions& options) {
  return discords_of(runtime, series, &against, count, options);
}

}  // namespace locum
