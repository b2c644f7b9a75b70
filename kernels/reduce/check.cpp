// Checks a device's results and states against the reference.
#include "reduce/check.hpp"

#include <cmath>
#include <cstring>

#include "locum/text.hpp"
#include "platform/numbers.hpp"
#include "reduce/state.hpp"

namespace locum::reduction {
namespace {

using detail::concat;

std::string text_of(const Wide& value) {
  const std::string real = concat(static_cast<double>(value.real()));
  return value.imag() == 0 ? real : concat('(', real, ", ", static_cast<double>(value.imag()), ')');
}

bool within(const Wide& found, const reference::Estimate& expected) {
  const auto part_within = [&](long double a, long double b) {
    if (expected.may_overflow && !std::isfinite(a)) return true;
    // A reference that is only a double may have overflowed by its own rounding.
    if (expected.may_overflow && expected.error > 0 && std::isinf(b) && !os::long_double_is_wide) {
      b = std::copysign(std::numeric_limits<long double>::max(), b);
    }
    return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= expected.error;
  };
  return !std::isfinite(expected.error) || (part_within(found.real(), expected.value.real()) &&
                                            part_within(found.imag(), expected.value.imag()));
}

/// What a result must be, where there is no rounding.
Scalar exact_result(const Problem& problem, const Line& x, const Line& y) {
  if (problem.fold != Fold::extreme) return scalar_of(reference::wrapped(problem, x, y));
  const std::int64_t index = reference::extreme(problem, x);
  if (problem.wants_index()) return scalar_of(static_cast<std::uint64_t>(index));
  Scalar element;
  std::memcpy(element.bytes.data(), x.address(std::max<std::int64_t>(index, 0)),
              static_cast<std::size_t>(size_of(x.dtype)));
  return element;
}

/// How far doubt about the elements can move a result of this size.
long double reach_of(const Problem& problem, const Line& x, const Doubt& doubt, long double size) {
  if (problem.fold == Fold::prod) return size * std::expm1(doubt.relative);
  const long double distance = std::sqrt(doubt.squares);
  if (problem.fold == Fold::squares) return distance;
  // Skipping may leave only one degree of freedom.
  const auto freedom = static_cast<long double>(
      problem.skip_nan ? 1 : std::max<std::int64_t>(x.length - problem.ddof, 1));
  if (problem.fold == Fold::sum)
    return problem.reduction == Reduction::sum ? doubt.sum
                                               : std::min(doubt.largest, doubt.sum / freedom);
  const long double root = distance / std::sqrt(freedom);
  return problem.reduction == Reduction::std ? root : root * (2 * std::sqrt(size) + root);
}

/// An extreme of doubtful elements may be any that is near enough to the reference's.
bool is_near_the_extreme(const Problem& problem, const Line& x, const void* found,
                         const Doubt& doubt) {
  const std::int64_t best = reference::extreme(problem, x);
  const Wide expected = value_at(x.address(std::max<std::int64_t>(best, 0)), x.dtype);
  if (!problem.wants_index()) return within(value_at(found, x.dtype), {expected, doubt.largest});
  std::int64_t index = 0;
  std::memcpy(&index, found, sizeof index);
  return index == best ||
         (best >= 0 && index >= 0 && index < x.length &&
          within(value_at(x.address(index), x.dtype), {expected, 2 * doubt.largest}));
}

}  // namespace

Fault check_result(const Problem& problem, const Line& x, const Line& y, const void* found,
                   const Doubt& doubt) {
  if (!std::isfinite(doubt.largest)) return std::nullopt;
  if (doubt.largest > 0 && problem.fold == Fold::extreme &&
      is_near_the_extreme(problem, x, found, doubt))
    return std::nullopt;
  const Wide value = value_at(found, problem.result);
  const auto compare = [&](reference::Estimate expected) -> Fault {
    if (!is_complex(problem.result)) expected.value.imag(0);  // It may have been 0 / 0.
    if (within(value, expected)) return std::nullopt;
    return concat("the ", to_string(problem.reduction), " is ", text_of(value), ", not ",
                  text_of(expected.value));
  };
  if (is_integer(problem.result) || problem.fold == Fold::extreme) {
    const Scalar expected = exact_result(problem, x, y);
    return compare({value_at(&expected, problem.result)});
  }
  if (doubt.largest > 0) {
    reference::Estimate expected = reference::estimate(problem, x, y);
    const long double size = std::abs(expected.value);
    if (!std::isnan(size)) expected.error += 2 * reach_of(problem, x, doubt, size);
    return compare(expected);
  }
  if (!problem.fixed_tree) return compare(reference::estimate(problem, x, y));
  const Wide by_tree = reference::by_tree(problem, x);
  const Fault not_the_tree = compare({by_tree});
  if (!not_the_tree) return std::nullopt;
  // Only flushing, or scaling where the tree overflows, excuses other bits.
  const reference::Estimate expected = reference::estimate(problem, x, y);
  const bool overflowed = expected.may_overflow && !std::isfinite(std::abs(by_tree));
  return expected.may_flush || overflowed ? compare(expected) : not_the_tree;
}

Fault quick_check_state(const Problem& problem, const Line& x, const std::uint64_t* words) {
  const State state = read_state(problem, words);
  const bool exponent = problem.fold == Fold::prod;
  const std::int64_t most = exponent ? 4096 * (x.length + LOCUM_REDUCE_SECTION) : x.length;
  bool possible = state.whole <= most && state.whole >= (exponent           ? -most
                                                         : problem.skip_nan ? 0
                                                                            : most);
  if (problem.fold == Fold::extreme) {
    const Scalar winner = scalar_of(state.bits);
    possible = state.whole >= 0 && state.whole < x.length &&
               (x.data == nullptr ||
                within(value_at(&winner, x.dtype), {value_at(x.address(state.whole), x.dtype)}));
  } else if (problem.fold == Fold::squares) {
    int unused = 0;
    possible = std::frexp(state.value.real(), &unused) == 0.5 && !(state.squares < 0);
  }
  if (possible) return std::nullopt;
  return "the state is impossible";
}

Fault check_state(const Problem& problem, const Line& x, const Line& y, const std::uint64_t* words,
                  const Doubt& doubt) {
  const State state = read_state(problem, words);
  const auto check_as = [&](Reduction reduction, DType result) {
    Problem piece = problem;
    piece.reduction = reduction;
    piece.result = result;
    piece.ddof = 0;
    const Scalar found = finish(piece, state);
    return check_result(piece, x, y, &found, doubt);
  };
  if (problem.fold == Fold::extreme) {
    const bool largest = problem.wants_largest();
    const Fault fault = check_as(largest ? Reduction::argmax : Reduction::argmin, DType::i64);
    return fault ? fault : check_as(largest ? Reduction::max : Reduction::min, problem.x);
  }
  return check_as(problem.reduction, problem.result);
}

}  // namespace locum::reduction
