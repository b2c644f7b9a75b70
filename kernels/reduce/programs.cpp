// The programs of the reductions, and the known answers that prove them.
#include "reduce/programs.hpp"

#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>

#include "locum/text.hpp"
#include "random.hpp"
#include "reduce/check.hpp"
#include "reduce/reduce_stage.hpp"

namespace locum::reduction {
namespace {

using detail::concat;

/// Integers are odd and use every bit, and other numbers are near 1 in size, so that no product is
/// 0 or overflows, and every result can be checked.
template <class T>
T draw(detail::Random& random, bool gaps) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random.bits() | 1);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (gaps && random.below(19) == 0) return std::numeric_limits<T>::quiet_NaN();
    return static_cast<T>((random.below(4) == 0 ? -1 : 1) * (1 + random.signed_unit() / 64));
  } else {
    using Real = typename T::value_type;
    return {draw<Real>(random, gaps), draw<Real>(random, gaps) / 1024};
  }
}

Array random_array(DType type, const Dims& shape, bool gaps, std::uint64_t seed) {
  Array array(type, shape);
  detail::Random random(seed);
  with_type(type, [&]<class T>(T) {
    for (T& value : array.values<T>()) value = draw<T>(random, gaps);
  });
  return array;
}

struct Trial {
  const char* name;
  std::int64_t rows;
  std::int64_t columns;
  std::size_t axis;
  bool gaps;
  bool skip_nan;
};

// Each reduction of the fold takes its turn. The last trial is one launch, and quick.
constexpr std::array trials{
    Trial{"one long line", 1, LOCUM_REDUCE_SECTION + 571, 1, false, false},
    Trial{"channels", 1077, 2, 0, true, true},
    Trial{"short rows", 261, 3, 1, true, false},
    Trial{"short columns", 7, 523, 0, true, true},
    Trial{"tall columns", 517, 33, 0, true, true},
    Trial{"rows", 2, 1397, 1, false, false},
    Trial{"one short line", 1, 1000, 1, false, false},
};

Case known_answer(Problem problem, const Trial& trial) {
  struct Data {
    Array x;
    Array y;
    Array result;
  };
  const Dims shape{trial.rows, trial.columns};
  const std::int64_t length = shape[trial.axis];
  const std::int64_t lines = shape[1 - trial.axis];
  const bool two = problem.fold == Fold::dot;
  problem.skip_nan = trial.skip_nan && !is_integer(problem.work);
  problem.ddof = problem.fold == Fold::moments ? 1 : 0;
  problem.fixed_tree = lines == 1 && problem.fold == Fold::sum && !is_integer(problem.work);
  const auto data = std::make_shared<Data>(Data{
      random_array(problem.x, shape, trial.gaps, 1),
      two ? random_array(problem.y, shape, false, 2) : Array(), Array(problem.result, {lines})});
  const ArrayView x = data->x;
  const ArrayView y = two ? data->y : data->x;
  const std::array inputs{x, y};
  const auto stage = std::make_shared<ReduceStage>(problem, std::span(inputs).first(two ? 2 : 1),
                                                   data->result, AxisSet().set(trial.axis));
  const auto verify = [=] {
    stage->write_held_results();
    const auto line = [&](const ArrayView& view, std::int64_t i) {
      return Line{static_cast<const std::byte*>(view.slice(1 - trial.axis, i, 1).data()),
                  view.dtype(), view.strides()[trial.axis], length};
    };
    Fault fault;
    for (std::int64_t i = 0; i < lines && !fault; ++i) {
      fault =
          check_result(problem, line(x, i), line(y, i), data->result.view().slice(0, i, 1).data());
    }
    return fault;
  };
  return {concat(to_string(problem.reduction), " of ", trial.name), stage, verify};
}

std::vector<Case> known_answers(const Problem& model) {
  const std::vector<Problem> served = problems_served(model);
  std::vector<Case> cases;
  cases.reserve(trials.size());
  for (const Trial& trial : trials) {
    cases.push_back(known_answer(served[cases.size() % served.size()], trial));
  }
  return cases;
}

Program make_program(const Problem& problem) {
  constexpr std::array folds{"sum", "prod", "extreme", "moments", "squares", "dot"};
  std::string key =
      concat(folds.at(static_cast<std::size_t>(problem.fold)), '/', to_string(problem.x));
  if (problem.fold == Fold::dot) key += concat(',', to_string(problem.y));
  return {problem.reduction == Reduction::std ? LOCUM_REDUCE2_KERNEL : LOCUM_REDUCE_KERNEL,
          concat(key, '/', to_string(problem.work)), [problem] { return known_answers(problem); }};
}

// One program of each fold stands for the rest, since `doctor` builds all that are registered.
[[maybe_unused]] const bool registered = [] {
  const std::pair<Reduction, DType> chosen[] = {
      {Reduction::sum, DType::f32},  {Reduction::min, DType::i32},  {Reduction::var, DType::f64},
      {Reduction::norm, DType::f32}, {Reduction::prod, DType::f32}, {Reduction::dot, DType::c64}};
  for (const auto& [reduction, type] : chosen) {
    register_program(program_for({reduction, type, type, 0, false}));
  }
  return true;
}();

}  // namespace

std::vector<Problem> problems_served(const Problem& model) {
  std::vector<Problem> served;
  for (int i = 0; i <= LOCUM_REDUCE_STD; ++i) {
    const Problem problem(static_cast<Reduction>(i), model.x, model.y, 0, false);
    if (problem.fold == model.fold && problem.work == model.work) served.push_back(problem);
  }
  // `std` is a program apart, since the first release's kernel lacks it.
  if (model.fold == Fold::moments)
    served.erase(served.begin() + (model.reduction == Reduction::var));
  return served;
}

// Made on first use. There is no lock, since a forked child could inherit one that is held.
const Program& program_for(const Problem& problem) {
  constexpr std::size_t types = 12;
  static std::atomic<const Program*> programs[static_cast<int>(Fold::dot) + 1][types][types][2];
  auto& slot =
      programs[static_cast<int>(problem.fold)][static_cast<int>(problem.x)][static_cast<int>(
          problem.y)][is_integer(problem.work) || problem.reduction == Reduction::std];
  const Program* known = slot;
  if (known != nullptr) return *known;
  auto made = std::make_unique<const Program>(make_program(problem));
  return slot.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

}  // namespace locum::reduction
