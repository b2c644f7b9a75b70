// Profiles cross as the keyword arguments of the package's `Profile`, which is plain data.
#include "native.hpp"

namespace locum::python {
namespace {

using Row = std::tuple<std::int64_t, std::int64_t, double>;

template <class T>
std::vector<T> vector_of(nb::handle array) {
  const ArrayView view = input_of(array).view();
  std::vector<T> values(static_cast<std::size_t>(view.size()));
  copy(view, values);
  return values;
}

Neighbors neighbors_of(nb::handle profile, const std::string& prefix) {
  return {vector_of<double>(profile.attr((prefix + "distance").c_str())),
          vector_of<std::int64_t>(profile.attr((prefix + "neighbor").c_str()))};
}

Profile profile_of(nb::handle from) {
  Profile profile;
  static_cast<Neighbors&>(profile) = neighbors_of(from, "");
  profile.left = neighbors_of(from, "left_");
  profile.right = neighbors_of(from, "right_");
  const auto constant = vector_of<std::uint8_t>(from.attr("constant").attr("view")("u1"));
  profile.constant.assign(constant.begin(), constant.end());
  profile.first = nb::cast<std::int64_t>(from.attr("first"));
  profile.window = nb::cast<std::int64_t>(from.attr("window"));
  profile.exclusion = nb::cast<std::int64_t>(from.attr("exclusion"));
  profile.self_join = nb::cast<bool>(from.attr("self_join"));
  profile.raw = nb::cast<bool>(from.attr("raw"));
  return profile;
}

void add_neighbors(nb::dict& fields, const std::string& prefix, Neighbors& neighbors) {
  fields[(prefix + "distance").c_str()] = to_numpy(std::move(neighbors.distance));
  fields[(prefix + "neighbor").c_str()] = to_numpy(std::move(neighbors.neighbor));
}

nb::dict fields_of(Profile profile) {
  nb::dict fields;
  add_neighbors(fields, "", profile);
  add_neighbors(fields, "left_", profile.left);
  add_neighbors(fields, "right_", profile.right);
  fields["constant"] =
      to_numpy(std::vector<std::uint8_t>(profile.constant.begin(), profile.constant.end()))
          .attr("view")("?");
  fields["first"] = profile.first;
  fields["window"] = profile.window;
  fields["exclusion"] = profile.exclusion;
  fields["self_join"] = profile.self_join;
  fields["raw"] = profile.raw;
  fields["report"] = to_json(profile.report);
  return fields;
}

using OptionsTuple = std::tuple<std::int64_t, std::optional<std::int64_t>, bool, bool>;

ProfileOptions profile_options(const OptionsTuple& from, const Control& control) {
  const auto& [window, exclusion, raw, left_right] = from;
  return {.window = window,
          .exclusion = exclusion,
          .raw = raw,
          .left_right = left_right,
          .control = control};
}

nb::list run_profiles(nb::handle call, nb::handle series, nb::handle against,
                      const OptionsTuple& given, bool many) {
  const Input rows = input_of(series);
  const Input columns = against.is_none() ? rows : input_of(against);
  auto profiles =
      Call(call).run([&, self = against.is_none()](Runtime& runtime, const Control& control) {
        const ProfileOptions options = profile_options(given, control);
        if (many)
          return self ? matrix_profiles(runtime, rows, options)
                      : matrix_profiles(runtime, rows, columns, options);
        std::vector<Profile> one;
        one.push_back(self ? matrix_profile(runtime, rows, options)
                           : matrix_profile(runtime, rows, columns, options));
        return one;
      });
  nb::list list;
  for (Profile& profile : profiles) list.append(fields_of(std::move(profile)));
  return list;
}

/// From p and the two masks.
Comparison comparison_of(bool raw, const nb::tuple& from) {
  const auto mask = [](nb::handle bytes) {
    const auto values = vector_of<std::uint8_t>(bytes);
    return std::vector<bool>(values.begin(), values.end());
  };
  return {raw, nb::cast<double>(from[0]), mask(from[1]), mask(from[2])};
}

nb::tuple layers_of(LayeredProfile profile) {
  nb::list further;
  for (Neighbors& layer : profile.further) {
    further.append(
        nb::make_tuple(to_numpy(std::move(layer.distance)), to_numpy(std::move(layer.neighbor))));
  }
  return nb::make_tuple(fields_of(std::move(profile)), further);
}

nb::tuple run_neighbors(nb::handle call, nb::handle series, nb::handle against,
                        const OptionsTuple& given, std::int64_t count, const nb::tuple& how) {
  const Input rows = input_of(series);
  const Input columns = against.is_none() ? rows : input_of(against);
  const auto& [window, exclusion, raw, left_right] = given;
  NeighborOptions options{window, count, exclusion, left_right, comparison_of(raw, how)};
  return layers_of(
      Call(call).run([&, self = against.is_none()](Runtime& runtime, const Control& control) {
        options.control = control;
        return self ? nearest_neighbors(runtime, rows, options)
                    : nearest_neighbors(runtime, rows, columns, options);
      }));
}

nb::tuple run_multi_profile(nb::handle call, nb::handle series, const OptionsTuple& given,
                            std::vector<std::int64_t> include, bool discords,
                            const nb::tuple& how) {
  const Input rows = input_of(series);
  MultiProfileOptions options{std::get<0>(given), std::get<1>(given), std::move(include), discords,
                              comparison_of(std::get<2>(given), how)};
  return layers_of(Call(call).run([&](Runtime& runtime, const Control& control) {
    options.control = control;
    return multi_profile(runtime, rows, options);
  }));
}

nb::tuple run_distance_profile(nb::handle call, nb::handle haystack, nb::handle needle, bool raw,
                               const nb::tuple& how) {
  const Input series = input_of(haystack);
  const Input query = input_of(needle);
  const Comparison comparison = comparison_of(raw, how);
  DistanceProfile found = Call(call).run([&](Runtime& runtime, const Control& control) {
    return distance_profile(runtime, series, query, comparison, control);
  });
  return nb::make_tuple(to_numpy(std::move(found.distance)), to_json(found.report));
}

nb::tuple run_block(nb::handle call, nb::handle row_slice, nb::handle column_slice,
                    std::int64_t first_row, std::int64_t first_column, bool self_join,
                    const OptionsTuple& given) {
  const Input rows = input_of(row_slice);
  const Input columns = input_of(column_slice);
  BlockProfile block = Call(call).run([&](Runtime& runtime, const Control& control) {
    return profile_block(runtime, rows, columns, {first_row, first_column, self_join},
                         profile_options(given, control));
  });
  return nb::make_tuple(fields_of(std::move(block.rows)), fields_of(std::move(block.columns)));
}

nb::dict run_merge(const nb::list& parts) {
  Profile whole;
  for (const nb::handle from : parts) {
    const Profile part = profile_of(from);
    const GilRelease released;
    merge(whole, part);
  }
  return fields_of(std::move(whole));
}

nb::dict run_extend(nb::handle call, nb::handle from, nb::handle series) {
  const Profile earlier = profile_of(from);
  const Input whole = input_of(series);
  return fields_of(Call(call).run([&](Runtime& runtime, const Control& control) {
    return extend(runtime, earlier, whole, control);
  }));
}

nb::tuple search_fields(Search found) {
  std::vector<std::pair<std::int64_t, double>> matches;
  matches.reserve(found.matches.size());
  for (const Match& match : found.matches) matches.emplace_back(match.index, match.distance);
  return nb::make_tuple(to_numpy(std::move(found.distance)), matches, to_json(found.report));
}

nb::tuple run_search(nb::handle call, nb::handle haystack, nb::handle needle,
                     std::optional<std::int64_t> top, std::optional<std::int64_t> spacing,
                     std::optional<double> within, bool raw) {
  const Input series = input_of(haystack);
  const Input query = input_of(needle);
  return search_fields(Call(call).run([&](Runtime& runtime, const Control& control) {
    return best_matches(runtime, series, query, {top, spacing, within, raw, control});
  }));
}

nb::tuple run_occurrences(nb::handle call, nb::handle haystack, nb::handle from, const Row& motif,
                          std::int64_t top, double radius) {
  const Input series = input_of(haystack);
  const Profile profile = profile_of(from);
  const Finding pair{std::get<0>(motif), std::get<1>(motif), std::get<2>(motif)};
  return search_fields(Call(call).run([&](Runtime& runtime, const Control& control) {
    return occurrences(runtime, series, profile, pair,
                       {.top = top, .radius = radius, .control = control});
  }));
}

/// Calls `function(profile)` without the GIL.
template <class Function>
auto read_profile(nb::handle from, const Function& function) {
  const Profile profile = profile_of(from);
  const GilRelease released;
  return function(profile);
}

std::vector<Row> rows_of(const std::vector<Finding>& findings) {
  std::vector<Row> rows;
  rows.reserve(findings.size());
  for (const Finding& one : findings) rows.emplace_back(one.index, one.neighbor, one.distance);
  return rows;
}

std::vector<Row> run_findings(nb::handle from, bool nearest, std::int64_t count) {
  return rows_of(read_profile(from, [&](const Profile& profile) {
    return nearest ? motifs(profile, count) : discords(profile, count);
  }));
}

nb::tuple run_discords(nb::handle call, nb::handle series, nb::handle against,
                       const OptionsTuple& given, std::int64_t count) {
  const Input rows = input_of(series);
  const Input columns = against.is_none() ? rows : input_of(against);
  const Discords found =
      Call(call).run([&, self = against.is_none()](Runtime& runtime, const Control& control) {
        const ProfileOptions options = profile_options(given, control);
        return self ? find_discords(runtime, rows, count, options)
                    : find_discords(runtime, rows, columns, count, options);
      });
  return nb::make_tuple(rows_of(found.discords), found.without_neighbor, to_json(found.report));
}

nb::tuple run_regimes(nb::handle from, std::int64_t count) {
  Regimes found =
      read_profile(from, [&](const Profile& profile) { return regimes(profile, count); });
  return nb::make_tuple(found.boundaries, to_numpy(std::move(found.arc_curve)));
}

}  // namespace

void bind_time_series(nb::module_& module) {
  const auto any = nb::arg().none();
  define(module, "profiles", run_profiles, any, any, any, any, any);
  define(module, "neighbors", run_neighbors, any, any, any, any, any, any);
  define(module, "multi_profile", run_multi_profile);
  define(module, "distance_profile", run_distance_profile);
  define(module, "block", run_block);
  define(module, "merge", run_merge);
  define(module, "extend", run_extend);
  define(module, "search", run_search, any, any, any, any, any, any, any);
  define(module, "occurrences", run_occurrences);
  define(module, "findings", run_findings);
  define(module, "discords", run_discords, any, any, any, any, any);
  define(module, "chains", [](nb::handle from) { return read_profile(from, chains); });
  define(module, "regimes", run_regimes);
}

}  // namespace locum::python
