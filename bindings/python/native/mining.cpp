// The functions of mining.hpp, and those that read bare neighbours, for `locum.stumpy`.
#include "native.hpp"

namespace locum::python {
namespace {

/// `raw`, `p`, and the two masks, each an array of bytes.
using ComparisonTuple = std::tuple<bool, double, nb::handle, nb::handle>;
using RankTuple = std::pair<double, std::optional<std::int64_t>>;
/// The most matches, the exclusion, the radius or a function for it, and the tolerance.
using RuleTuple = std::tuple<std::optional<std::int64_t>, std::int64_t, nb::handle, double>;
/// The window, the two times, the bits, and the function that discretises.
using PairTuple = std::tuple<std::int64_t, std::int64_t, std::int64_t, int, nb::handle>;
using MatchRows = std::vector<std::pair<double, std::int64_t>>;

/// The package passes only dense arrays here.
template <class T>
std::span<const T> span_of(nb::handle array) {
  const ArrayView view = input_of(array).view();
  if (!view.contiguous()) throw nb::value_error("the array must be contiguous");
  return {view.data<T>(), static_cast<std::size_t>(view.size())};
}

template <class T, class From = T>
std::vector<T> copy_of(nb::handle array) {
  if (array.is_none()) return {};
  const std::span<const From> values = span_of<From>(array);
  return std::vector<T>(values.begin(), values.end());
}

Comparison comparison_from(const ComparisonTuple& given) {
  const auto& [raw, p, constant, other] = given;
  return {raw, p, copy_of<bool, std::uint8_t>(constant), copy_of<bool, std::uint8_t>(other)};
}

/// Gives Python's `function` a copy of `values`, and `read` its result, from within a call.
template <class Read>
auto call_back(nb::handle function, std::span<const double> values, const Read& read) {
  if (exit_has_begun()) throw Error(Outcome::cancelled, "the interpreter is exiting");
  const nb::gil_scoped_acquire held;
  return read(function(to_numpy(std::vector<double>(values.begin(), values.end()))));
}

MatchRule rule_from(const RuleTuple& given) {
  const nb::handle radius = std::get<2>(given);
  MatchRule rule{std::get<0>(given), std::get<1>(given), {}, {}, std::get<3>(given)};
  if (nb::isinstance<nb::float_>(radius)) {
    rule.radius = nb::cast<double>(radius);
  } else if (!radius.is_none()) {
    rule.radius_from = [radius](std::span<const double> distance) {
      return call_back(radius, distance, [](nb::handle value) { return nb::cast<double>(value); });
    };
  }
  return rule;
}

SubspaceOptions subspace_options(const PairTuple& pair, const ComparisonTuple& comparison) {
  const auto& [window, index, neighbor, bits, discretize] = pair;
  SubspaceOptions options{window, index, neighbor, bits, comparison_from(comparison)};
  if (discretize.is_none()) return options;
  options.discretize = [function = discretize](std::span<double> samples) {
    call_back(function, samples,
              [&](nb::handle levels) { copy(input_of(levels).view(), samples); });
  };
  return options;
}

MatchRows rows_of(const std::vector<Match>& matches) {
  MatchRows rows;
  rows.reserve(matches.size());
  for (const Match& match : matches) rows.emplace_back(match.distance, match.index);
  return rows;
}

nb::tuple run_mpdist(nb::handle call, nb::handle first, nb::handle second, std::int64_t window,
                     const RankTuple& rank, const ComparisonTuple& comparison) {
  const Input a = input_of(first);
  const Input b = input_of(second);
  MpdistOptions options{window, {rank.first, rank.second}, comparison_from(comparison)};
  const Mpdist found = Call(call).run([&](Runtime& runtime, const Control& control) {
    options.control = control;
    return mpdist(runtime, a, b, options);
  });
  return nb::make_tuple(found.distance, to_json(found.report));
}

nb::tuple run_consensus(nb::handle call, const nb::list& arrays, std::int64_t window,
                        const ComparisonTuple& comparison) {
  std::vector<Input> series;
  for (const nb::handle array : arrays) series.push_back(input_of(array));
  ConsensusOptions options{window, comparison_from(comparison)};
  const Consensus found = Call(call).run([&](Runtime& runtime, const Control& control) {
    options.control = control;
    return consensus_motif(runtime, series, options);
  });
  return nb::make_tuple(found.radius, found.series, found.index, to_json(found.report));
}

nb::list run_snippets(nb::handle call, nb::handle array, std::int64_t length, std::int64_t count,
                      std::int64_t window, nb::handle candidates, const RankTuple& rank,
                      const ComparisonTuple& comparison) {
  const Input series = input_of(array);
  SnippetOptions options{length,
                         count,
                         window,
                         copy_of<std::int64_t>(candidates),
                         {rank.first, rank.second},
                         comparison_from(comparison)};
  nb::list list;
  for (Snippet& one : Call(call).run([&](Runtime&runtime, const Control&control) {
         options.control = control;
         return snippets(runtime, series, options);
       })) {
    list.append(nb::make_tuple(one.index, to_numpy(std::move(one.distance)), one.share, one.area,
                               one.runs));
  }
  return list;
}

nb::object run_pan_image(const std::vector<std::pair<std::int64_t, nb::handle>>& rows,
                         const std::tuple<bool, bool, bool, double, double>& given, bool raw,
                         double p) {
  std::vector<Profile> profiles(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    profiles[i].distance = copy_of<double>(rows[i].second);
    profiles[i].neighbor.resize(profiles[i].distance.size(), -1);
    profiles[i].window = rows[i].first;
    profiles[i].raw = raw;
  }
  const auto& [normalize, contrast, binary, threshold, range] = given;
  const PanImageOptions options{normalize, contrast, binary, threshold, range, p};
  const Array image = without_gil([&] { return pan_image(profiles, options); });
  return to_numpy(image.view(), nb::none()).attr("copy")();
}

std::vector<std::int64_t> run_subspace(nb::handle array, const PairTuple& pair,
                                       const ComparisonTuple& comparison) {
  const Input series = input_of(array);
  const SubspaceOptions options = subspace_options(pair, comparison);
  return without_gil([&] { return subspace(series, options); });
}

double run_description_length(nb::handle array, const std::vector<std::int64_t>& rows,
                              const PairTuple& pair, const ComparisonTuple& comparison) {
  const Input series = input_of(array);
  const SubspaceOptions options = subspace_options(pair, comparison);
  return without_gil([&] { return description_length(series, rows, options); });
}

MatchRows run_matches_in(nb::handle array, const RuleTuple& given,
                         std::optional<std::int64_t> first) {
  const std::span<const double> distance = span_of<double>(array);
  const MatchRule rule = rule_from(given);
  return rows_of(without_gil([&] { return matches_in(distance, rule, first); }));
}

nb::tuple run_motif_sets(nb::handle call, nb::handle array, nb::handle values, std::int64_t count,
                         std::int64_t least_neighbors, std::optional<double> cutoff,
                         const RuleTuple& rule, const ComparisonTuple& comparison) {
  const Input series = input_of(array);
  const std::span<const double> profile = span_of<double>(values);
  MotifSetOptions options{count, least_neighbors, cutoff, rule_from(rule),
                          comparison_from(comparison)};
  const MotifSets found = Call(call).run([&](Runtime& runtime, const Control& control) {
    options.control = control;
    return motif_sets(runtime, series, profile, options);
  });
  nb::list sets;
  for (const std::vector<Match>& one : found.sets) sets.append(rows_of(one));
  return nb::make_tuple(sets, to_json(found.report));
}

nb::tuple run_regimes_of(nb::handle array, std::int64_t count, std::int64_t margin,
                         nb::handle expected) {
  const std::span<const std::int64_t> neighbor = span_of<std::int64_t>(array);
  const RegimeOptions options{count, margin, copy_of<double>(expected)};
  Regimes found = without_gil([&] { return regimes_of(neighbor, options); });
  return nb::make_tuple(found.boundaries, to_numpy(std::move(found.arc_curve)));
}

std::vector<std::int64_t> run_chain_from(nb::handle left, nb::handle right, std::int64_t first) {
  return chain_from(span_of<std::int64_t>(left), span_of<std::int64_t>(right), first);
}

}  // namespace

void bind_mining(nb::module_& module) {
  const auto any = nb::arg().none();
  define(module, "mpdist", run_mpdist, any, any, any, any, any, any);
  define(module, "consensus", run_consensus, any, any, any, any);
  define(module, "snippets", run_snippets, any, any, any, any, any, any, any, any);
  define(module, "pan_image", run_pan_image);
  define(module, "subspace", run_subspace, any, any, any);
  define(module, "description_length", run_description_length, any, any, any, any);
  define(module, "matches_in", run_matches_in, any, any, any);
  define(module, "motif_sets", run_motif_sets, any, any, any, any, any, any, any, any);
  define(module, "regimes_of", run_regimes_of, any, any, any, any);
  define(module, "chain_from", run_chain_from);
}

}  // namespace locum::python
