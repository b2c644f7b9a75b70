// The matrix profile's programs, and the known answers that prove them.
#include "matrix_profile/programs.hpp"

#include <cmath>
#include <limits>

#include "internal/program_parts.hpp"
#include "locum/text.hpp"
#include "matrix_profile/direct_stages.hpp"
#include "matrix_profile/joint_pairs.hpp"
#include "matrix_profile/reference.hpp"
#include "matrix_profile/screen_pairs.hpp"
#include "matrix_profile/sweep_stage.hpp"

namespace locum::mp {
namespace {

using detail::concat;

constexpr std::int64_t short_window = 11;
constexpr std::int64_t long_window = LOCUM_MP_LONG_WINDOW + 1;

/// A random walk on an offset, with a spike, a gap and a flat stretch, so that every path is taken.
/// They come early, which leaves a long run after them; but a gap must not hide the spike.
Array awkward_samples(DType type, std::int64_t windows, std::int64_t window) {
  const std::int64_t length = windows + window - 1;
  std::vector<double> walk(static_cast<std::size_t>(length));
  detail::Random random(static_cast<std::uint64_t>(windows));
  double level = 1000;
  for (double& value : walk) value = level += random.signed_unit();
  if (length > 16) walk[16] = 1e9;
  if (windows >= 55) {
    walk[window == short_window ? 34 : length - 2] = std::numeric_limits<double>::quiet_NaN();
    std::fill_n(walk.begin() + 50, window + 2, level);
  }
  Array samples(type, {length});
  if (type == DType::f32) std::ranges::copy(walk, samples.values<float>().begin());
  if (type == DType::f64) std::ranges::copy(walk, samples.values<double>().begin());
  return samples;
}

/// Several such series end to end. Every other one is reversed, so that their troubles seldom meet.
Array awkward_members(DType type, std::int64_t windows, std::int64_t window, std::int64_t members) {
  const std::int64_t length = windows + window - 1;
  Array samples(type, {members * length});
  for (std::int64_t member = 0; member < members; ++member) {
    const Array one = awkward_samples(type, windows + member, window);
    const bool reversed = member % 2 == 1;
    const ArrayView from(one.view().slice(0, reversed ? length - 1 : 0, 1).data(),
                         Layout(type, {length}, {reversed ? -1 : 1}));
    copy(from, samples.view().slice(0, member * length, length));
  }
  return samples;
}

/// A series that can be prepared without a device.
struct Subject {
  Subject(const Metric& metric, std::int64_t windows, std::int64_t window = short_window,
          std::int64_t members = 1)
      : samples(awkward_members(metric.type, windows, window, members)),
        series(samples, {metric}, window, alone) {}

  /// The moments without a device. These samples need no scaling.
  void prepare() {
    const std::int64_t count = series.windows();
    const std::int64_t window = series.window();
    const auto length = static_cast<double>(window);
    double* moments = series.moments().data<double>();
    for (std::int64_t i = 0; i < count; ++i) {
      double mean = 0;
      double squares = 0;
      for (std::int64_t k = 0; k < window; ++k) mean += (at(i + k) - at(i)) / length;
      for (std::int64_t k = 0; k < window; ++k) squares += std::pow(at(i + k) - at(i) - mean, 2);
      moments[LOCUM_MP_SCALE * count + i] = 1;
      moments[LOCUM_MP_CENTRE * count + i] = at(i);
      moments[LOCUM_MP_RESIDUAL * count + i] = mean;
      moments[LOCUM_MP_NORM * count + i] = std::sqrt(squares);
    }
    series.make_steps();
  }

  double at(std::int64_t i) const { return reference::sample(samples, i); }

  detail::ThreadTeam alone{1};
  Array samples;
  Series series;
};

struct SweepForm {
  Metric metric;
  std::int64_t ranks = 1;
  std::optional<Ordering> joint{};
  std::optional<ScreenShape> screen{};

  std::int64_t layers() const { return joint ? joint->members : 1; }
};

/// A sweep of one block, and its answer by brute force.
class SweepProblem {
 public:
  SweepProblem(const SweepForm& form, const Block& block, bool with_columns, std::int64_t window)
      : block_(block),
        with_columns_(with_columns),
        rows_(form.metric, block.row_span(), window, form.layers()),
        columns_(form.metric, block.column_span() + 1, window, form.layers()),
        pairs_(prepared_pairs(form)),
        of_rows_(block.row_span(), pairs_->no_gap(), form.ranks, form.layers()),
        of_columns_(block.column_span(), pairs_->no_gap(), form.ranks, form.layers()) {}

  std::shared_ptr<Stage> stage() {
    return std::make_shared<SweepStage>(*pairs_, std::vector{block_}, of_rows_,
                                        with_columns_ ? &of_columns_ : nullptr);
  }

  Fault verify() const {
    const Fault fault = verify_side(Axis::rows, of_rows_, of_columns_.windows);
    return fault || !with_columns_ ? fault
                                   : verify_side(Axis::columns, of_columns_, of_rows_.windows);
  }

 private:
  struct Cell {
    Gap gap;
    std::int64_t other;
  };

  std::unique_ptr<Pairs> prepared_pairs(const SweepForm& form) {
    rows_.prepare();
    columns_.prepare();
    if (form.joint) return std::make_unique<JointPairs>(rows_.series, columns_.series, *form.joint);
    if (form.screen) {
      return std::make_unique<ScreenPairs>(rows_.series, columns_.series, *form.screen, 6);
    }
    return std::make_unique<PlainPairs>(rows_.series, columns_.series);
  }

  bool has_cell(std::int64_t i, std::int64_t j) const {
    const std::int64_t base = block_.batch == 1 ? 0 : i - i % block_.period;
    return i - base < block_.rows && j >= std::max(base, i + block_.min_diagonal) &&
           j < base + block_.columns && pairs_->swept(Axis::rows, i) &&
           pairs_->swept(Axis::columns, j);
  }

  Fault verify_side(Axis axis, const Nearest& nearest, std::int64_t others) const {
    std::vector<Pairs::Windows> theirs(static_cast<std::size_t>(others));
    for (std::int64_t k = 0; k < others; ++k) theirs[k] = pairs_->windows_at(across(axis), k);
    for (std::int64_t line = 0; line < nearest.windows; ++line) {
      const Pairs::Windows ours = pairs_->windows_at(axis, line);
      std::vector<std::vector<Cell>> cells(static_cast<std::size_t>(pairs_->layers()));
      for (std::int64_t k = 0; k < others; ++k) {
        if (!(axis == Axis::rows ? has_cell(line, k) : has_cell(k, line))) continue;
        const std::vector<Gap> gaps = pairs_->gaps(ours, theirs[k]);
        for (std::size_t layer = 0; layer < gaps.size(); ++layer) {
          if (std::isfinite(gaps[layer].value)) cells[layer].push_back({gaps[layer], k});
        }
      }
      for (std::int64_t layer = 0; layer < pairs_->layers(); ++layer) {
        if (holds_the_best(nearest, nearest.list(layer, line), cells[layer])) continue;
        return concat(axis == Axis::rows ? "row " : "column ", line, " has the wrong neighbour");
      }
    }
    return std::nullopt;
  }

  bool holds_the_best(const Nearest& nearest, std::int64_t list, std::vector<Cell>& cells) const {
    std::ranges::sort(cells, {}, [](const Cell& cell) { return cell.gap.value; });
    for (std::int64_t rank = 0; rank < nearest.ranks; ++rank) {
      const Candidate found = nearest.get(list, rank);
      if (rank >= std::ssize(cells)) return found.index < 0;
      const auto cell = std::ranges::find(cells, found.index, &Cell::other);
      if (cell == cells.end()) return false;
      cell->other = -2;  // It cannot be found twice.
      const Gap best = cells[rank].gap;
      const double allowed = std::max(best.allowed, cell->gap.allowed);
      if (!(std::abs(cell->gap.value - best.value) <= allowed) ||
          !(std::abs(pairs_->decode(found.gap) - best.value) <= allowed)) {
        return false;
      }
    }
    return true;
  }

  Block block_;
  bool with_columns_;
  Subject rows_;
  Subject columns_;
  std::unique_ptr<Pairs> pairs_;
  Nearest of_rows_;
  Nearest of_columns_;
};

Case sweep_case(const char* name, const SweepForm& form, const Block& block, bool with_columns,
                std::int64_t window = short_window) {
  const auto problem = std::make_shared<SweepProblem>(form, block, with_columns, window);
  return {name, problem->stage(), [problem] { return problem->verify(); }};
}

Metric sweep_metric(DType type, bool raw) {
  return {type, raw, !raw ? 1 : type == DType::f32 ? 0x1p20 : 0x1p460};
}

// Each case is long in one direction only, so that a simulator can afford them.
template <bool Raw>
std::vector<Case> sweep_cases(DType type) {
  const SweepForm form{sweep_metric(type, Raw)};
  return {sweep_case("wide block", form, {0, 9, 0, 1901, -8}, true),
          sweep_case("tall block", form, {0, 341, 0, 23, -340}, true),
          sweep_case("triangle", form, {0, 97, 0, 97, 4}, true),
          sweep_case("batch of joins", form, {0, 37, 0, 45, -36, 3, 50}, false)};
}

std::vector<Case> long_sweep_cases(DType type) {
  const SweepForm form{sweep_metric(type, false)};
  return {sweep_case("wide block of long windows", form, {0, 3, 0, 901, -2}, true, long_window),
          sweep_case("tall block of long windows", form, {0, 261, 0, 3, -260}, true, long_window),
          sweep_case("triangle of long windows", form, {0, 67, 0, 67, 4}, true, long_window),
          sweep_case("batch of joins of long windows", form, {0, 5, 0, 37, -4, 2, 40}, false,
                     long_window)};
}

std::vector<Case> all_sweep_cases(DType type) {
  std::vector<Case> cases = sweep_cases<false>(type);
  std::ranges::move(long_sweep_cases(type), std::back_inserter(cases));
  return cases;
}

template <bool Raw, std::int64_t Window = short_window>
std::vector<Case> top_sweep_cases(DType type) {
  const Metric metric = sweep_metric(type, Raw);
  return {sweep_case("wide block", {metric, 2}, {0, 3, 0, 931, -2}, true, Window),
          sweep_case("tall join", {metric, 3}, {0, 261, 0, 7, -260}, false, Window),
          sweep_case("batch", {metric, 2}, {0, 7, 0, 9, -3, 2, 11}, true, Window),
          sweep_case("triangle", {metric, 5}, {0, 71, 0, 71, 4}, true, Window)};
}

std::vector<Case> screen_cases() {
  const auto form = [](std::int64_t ranks, ScreenShape shape) {
    return SweepForm{{}, ranks, {}, shape};
  };
  return {sweep_case("wide join", form(1, {3, 7}), {0, 5, 0, 801, -4}, false),
          sweep_case("tall block", form(1, {2, 3}), {0, 271, 0, 3, -270}, true),
          sweep_case("many runs", form(1, {2, 9}), {0, 139, 0, 41, -138}, false),
          sweep_case("triangle", form(3, {6, 6}), {0, 59, 0, 59, 4}, true),
          sweep_case("join of long windows", form(1, {33, 63}), {0, 35, 0, 41, -34}, false,
                     long_window)};
}

std::vector<Case> joint_cases(const Metric& like, std::int64_t members) {
  const auto form = [&](double p, std::int64_t ranks, std::int64_t fixed, bool falling) {
    return SweepForm{
        {like.type, like.raw, 1, like.p == 2 ? 2 : p}, ranks, Ordering{members, fixed, falling}};
  };
  return {sweep_case("wide block", form(1, 1, 0, true), {0, 3, 0, 141, -2}, true),
          sweep_case("tall join", form(0.5, 2, members / 2, false), {0, 75, 0, 7, -74}, false),
          sweep_case("triangle", form(3, 1, 0, false), {0, 59, 0, 59, 4}, true)};
}

std::vector<Case> prepare_cases(DType type) {
  const auto subject = std::make_shared<Subject>(Metric{type}, 2603);
  const auto verify = [subject] {
    Fault fault;
    for (std::int64_t i = 0; i < subject->series.windows() && !fault; ++i) {
      fault = check_moments(subject->samples, subject->series.moments(), short_window, i);
    }
    return fault;
  };
  return {{"moments", std::make_shared<PrepareStage>(subject->series), verify}};
}

Case finish_case(const Metric& metric) {
  constexpr std::int64_t count = 2603;
  const auto subject = std::make_shared<Subject>(metric, count);
  const auto distance = std::make_shared<std::vector<double>>(count);
  subject->prepare();
  const auto neighbor = std::make_shared<std::vector<std::int64_t>>(count, -1);
  const Series& series = subject->series;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t other = (i + 1 + i % 5 * 433) % count;
    if (series.norm(i) >= 0 && series.norm(other) >= 0) (*neighbor)[i] = other;
  }
  const auto verify = [subject, neighbor, distance] {
    Fault fault;
    for (std::int64_t i = 0; i < count && !fault; ++i) {
      fault = check_distance(subject->series, subject->samples, subject->samples, i, (*neighbor)[i],
                             (*distance)[i]);
    }
    return fault;
  };
  return {metric.raw ? "raw distances" : "distances",
          std::make_shared<FinishStage>(series, series, *neighbor, *distance), verify};
}

std::vector<Case> finish_cases(DType type) {
  return {finish_case({type, true}), finish_case({type})};
}

/// The samples from 30 to 40 have a gap, and those from 70 on have none.
Case search_case(const Metric& metric, std::int64_t first, std::int64_t length) {
  const auto samples = std::make_shared<Array>(awkward_samples(metric.type, 307, short_window));
  const auto distance = std::make_shared<std::vector<double>>(samples->size() - length + 1);
  const auto stage = std::make_shared<SearchStage>(
      *samples, samples->view().slice(0, first, length), metric, *distance);
  const auto verify = [=] {
    Fault fault;
    for (std::int64_t i = 0; i < std::ssize(*distance) && !fault; ++i) {
      fault = stage->check(*samples, i, (*distance)[i]);
    }
    return fault;
  };
  return {concat(metric.raw ? "raw query of " : "query of ", length), stage, verify};
}

std::vector<Case> search_cases(DType type) {
  return {search_case({type}, 70, 43), search_case({type, true}, 70, short_window),
          search_case({type}, 70, short_window)};
}

std::vector<Case> general_search_cases(DType type) {
  std::vector cases{search_case({type}, 34, short_window), search_case({type, true}, 30, 13)};
  if (type == DType::f32) return cases;
  cases.push_back(search_case({type, true, 1, 1}, 70, 7));
  cases.push_back(search_case({type, true, 1, 2.5}, 30, 5));
  return cases;
}

/// One stage's programs, for f32 and f64. They are never destroyed.
class Programs {
 public:
  enum Flags { examined = 1, helper = 2 };  ///< The first is for those that `doctor` lists.

  Programs(const char* stage, std::vector<Case> (*cases)(DType), int flags = 0,
           std::string_view part = {}) {
    for (const DType type : {DType::f32, DType::f64}) {
      Program& program = programs_[type == DType::f64];
      program = {LOCUM_MP_KERNEL, detail::key_of_part(concat(stage, '/', to_string(type)), part),
                 [=] { return cases(type); }, (flags & helper) != 0};
      if ((flags & examined) != 0) register_program(program);
    }
  }

  const Program& of(DType type) const { return programs_[type == DType::f64]; }

 private:
  std::array<Program, 2> programs_;
};

// In the order of `Step`. Those that only vary another are proved on first use, and not by
// `doctor`.
const auto& programs =
    *new std::array<Programs, 7>{{{"prepare", prepare_cases, Programs::examined | Programs::helper},
                                  {"sweep", all_sweep_cases, Programs::examined},
                                  {"raw_sweep", sweep_cases<true>, Programs::examined},
                                  {"finish", finish_cases, Programs::examined | Programs::helper},
                                  {"search", search_cases, Programs::examined},
                                  {"top_raw_sweep", top_sweep_cases<true>},
                                  {"general_search", general_search_cases}}};

// A variant may have other code for long windows, and a job should not wait for both to be built.
const auto& normalised_sweeps =
    *new std::array<Programs, 4>{{{"sweep", sweep_cases<false>, 0, "short"},
                                  {"sweep", long_sweep_cases, 0, "long"},
                                  {"top_sweep", top_sweep_cases<false>, 0, "short"},
                                  {"top_sweep", top_sweep_cases<false, long_window>, 0, "long"}}};

}  // namespace

const Program& program_for(Step step, DType type) {
  return programs[static_cast<std::size_t>(step)].of(type);
}

const Program& sweep_program(const Metric& metric, std::int64_t window, std::int64_t ranks) {
  if (metric.raw)
    return program_for(ranks > 1 ? Step::top_raw_sweep : Step::raw_sweep, metric.type);
  return normalised_sweeps[(ranks > 1 ? 2 : 0) + (window >= LOCUM_MP_LONG_WINDOW ? 1 : 0)].of(
      metric.type);
}

const Program& screen_program() {
  static const auto* const program =
      new Program{LOCUM_MP_SCREEN_KERNEL, LOCUM_MP_SCREEN_PROGRAM, screen_cases};
  return *program;
}

Program joint_program(const Metric& metric, std::int64_t members) {
  const char* kind = !metric.raw ? "z" : metric.p == 2 ? "raw" : "power";
  return {LOCUM_MP_KERNEL, concat("joint_sweep/", kind, '/', members, '/', to_string(metric.type)),
          [=] { return joint_cases(metric, members); }};
}

}  // namespace locum::mp
