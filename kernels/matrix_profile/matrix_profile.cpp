// Every form of the matrix profile: prepare the series, sweep its cells, measure what was found.
#include "locum/matrix_profile.hpp"

#include <cmath>

#include "locum/text.hpp"
#include "matrix_profile/arguments.hpp"
#include "matrix_profile/beginning.hpp"
#include "matrix_profile/merge.hpp"
#include "matrix_profile/phases.hpp"

namespace locum {
namespace {

using detail::concat;
using namespace mp;

void shift(Neighbors& rows, std::int64_t by) {
  for (std::int64_t& neighbor : rows.neighbor) neighbor += neighbor < 0 ? 0 : by;
}

/// Starts without neighbours, but takes only those nearer than the distances in `known`.
Nearest nearest_to_beat(const Series& series, const Neighbors& known) {
  Nearest nearest(series.windows(), series.metric().no_gap());
  std::ranges::transform(known.distance, nearest.gap.begin(), [&](double distance) {
    return series.metric().encoded_gap(distance, series.window());
  });
  return nearest;
}

/// Joins each of the series in `samples`, of `length` samples each, with itself. `earlier` gives
/// the options, and the rows of any beginning that has been joined already.
Profile self_join(Job& job, const ArrayView& samples, std::int64_t length, const Profile& earlier,
                  bool left_right) {
  const std::int64_t window = earlier.window;
  Series series(samples, sweep_encoding_for(job, samples, samples, earlier.raw, window), window,
                job.thread_team());
  prepare(job, series, length);
  if (!earlier.distance.empty()) check_beginning(job, earlier, series);

  const std::int64_t windows = length - window + 1;
  const std::int64_t known = std::ssize(earlier.distance);
  const std::int64_t diagonal = first_diagonal(earlier);
  const Block all{0, windows, 0, windows, diagonal, samples.size() / length, length};
  const Block fresh{0, windows, known, windows - known, diagonal - known, all.batch, length};
  const PlainPairs pairs(series, series);
  const Copies copies(job, series);
  const double rounding = copy_rounding(earlier.raw, window);
  const auto finish = [&](Nearest& nearest, Reach reach, const Neighbors& before) {
    // An old neighbour may have a new copy that is nearer in time.
    for (std::int64_t i = 0; copies.any() && i < known; ++i) {
      if (nearest.index[i] < 0) nearest.index[i] = before.neighbor[i];
    }
    settle(series, series, copies, all, reach, nearest);
    Neighbors rows = measure(job, series, series, std::move(nearest.index));
    keep_nearer(rows, before, rounding);
    return rows;
  };

  Profile profile;
  if (left_right) {
    Nearest left = nearest_to_beat(series, earlier.left);
    Nearest right = nearest_to_beat(series, earlier.right);
    sweep(job, pairs, {fresh}, right, &left);
    profile.left = finish(left, {.up_to = -diagonal}, earlier.left);
    profile.right = finish(right, {.from = diagonal}, earlier.right);
    set_rows(profile, series, profile.left);
    keep_nearer(profile, profile.right, rounding);
  } else {
    Nearest nearest = nearest_to_beat(series, earlier);
    sweep(job, pairs, {fresh}, nearest, &nearest);
    set_rows(profile, series, finish(nearest, {-diagonal, diagonal}, earlier));
  }
  profile.window = window;
  profile.exclusion = earlier.exclusion;
  profile.raw = earlier.raw;
  return profile;
}

/// For each series in `b`, a profile of all the series in `a` against it. Those in `a` start `lead`
/// samples later.
std::vector<Profile> join(Job& job, const ArrayView& a, std::int64_t a_length, const ArrayView& b,
                          std::int64_t b_length, const Profile& blank, std::int64_t lead = 0) {
  const Encoding encoding = sweep_encoding_for(job, a, b, blank.raw, blank.window);
  Series rows(a, encoding, blank.window, job.thread_team());
  Series columns(b, encoding, blank.window, job.thread_team());
  prepare(job, rows, a_length);
  prepare(job, columns, b_length);

  const std::int64_t count = rows.windows();
  std::vector<Block> blocks;
  for (std::int64_t k = 0; k < b.size() / b_length; ++k) {
    blocks.push_back(
        {0, count, k * b_length, b_length - blank.window + 1, -count, 1, 0, k * count});
  }
  Nearest nearest(count * std::ssize(blocks), encoding.metric.no_gap());
  sweep(job, PlainPairs(rows, columns), blocks, nearest, nullptr);
  const Copies copies(job, columns);
  std::vector<Profile> profiles(blocks.size(), blank);
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    Block pair = blocks[k];
    pair.rows = a_length - blank.window + 1;
    for (; pair.row < count; pair.row += a_length) {
      settle(rows, columns, copies, pair, Reach::all(pair.column - pair.row + lead), nearest);
    }
    const auto first = nearest.index.begin() + blocks[k].slot;
    set_rows(profiles[k], rows, measure(job, rows, columns, {first, first + count}));
    shift(profiles[k], -blocks[k].column);
  }
  return profiles;
}

/// The profile of one of the series that `whole` has end to end.
Profile cut_out(const Profile& whole, std::int64_t first, std::int64_t length, Profile profile) {
  const std::int64_t end = first + length - profile.window + 1;
  const auto cut = [&]<class Rows>(const Rows& rows) {
    return rows.empty() ? Rows() : Rows(rows.begin() + first, rows.begin() + end);
  };
  const auto take = [&](Neighbors& ours, const Neighbors& all) {
    ours = {cut(all.distance), cut(all.neighbor)};
    if (profile.self_join) shift(ours, -first);
  };
  take(profile, whole);
  take(profile.left, whole.left);
  take(profile.right, whole.right);
  profile.constant = cut(whole.constant);
  return profile;
}

void self_join_block(Job& job, const ArrayView& a, const ArrayView& b, const BlockPlace& place,
                     bool left_right, BlockProfile& block) {
  const std::int64_t window = block.rows.window;
  const Encoding encoding = sweep_encoding_for(job, a, b, block.rows.raw, window);
  Series rows(a, encoding, window, job.thread_team());
  Series columns(b, encoding, window, job.thread_team());
  prepare(job, rows, a.size());
  prepare(job, columns, b.size());

  const std::int64_t lead = place.first_row - place.first_column;
  const std::int64_t diagonal = first_diagonal(block.rows) + lead;
  const Block cells{0, rows.windows(), 0, columns.windows(), diagonal};
  Nearest right(cells.rows, encoding.metric.no_gap());
  Nearest left(cells.columns, encoding.metric.no_gap());
  sweep(job, PlainPairs(rows, columns), {cells}, right, &left);
  settle(rows, columns, Copies(job, columns), cells, {.from = diagonal, .now = lead}, right);
  settle(columns, rows, Copies(job, rows), {0, cells.columns, 0, cells.rows},
         {.up_to = -diagonal, .now = -lead}, left);

  block.columns = block.rows;
  block.columns.first = place.first_column;
  set_rows(block.rows, rows, measure(job, rows, columns, std::move(right.index)));
  set_rows(block.columns, columns, measure(job, columns, rows, std::move(left.index)));
  shift(block.rows, place.first_column);
  shift(block.columns, place.first_row);
  if (!left_right) return;
  block.rows.left = no_neighbors(cells.rows);
  block.rows.right = {block.rows.distance, block.rows.neighbor};
  block.columns.left = {block.columns.distance, block.columns.neighbor};
  block.columns.right = no_neighbors(cells.columns);
}

}  // namespace

Profile matrix_profile(Runtime& runtime, const Input& series, const ProfileOptions& options) {
  Job job(runtime, options.control, LOCUM_MP_KERNEL, series.dtype(), {series.shape()});
  const ArrayView a = checked_series(job, series, "the series", options.window, options.control);
  Profile profile =
      self_join(job, a, a.size(), checked_options(job, options, true), options.left_right);
  profile.report = job.finish();
  return profile;
}

Profile matrix_profile(Runtime& runtime, const Input& series, const Input& against,
                       const ProfileOptions& options) {
  return profile_block(runtime, series, against, {.self_join = false}, options).rows;
}

std::vector<Profile> matrix_profiles(Runtime& runtime, const Input& series,
                                     const ProfileOptions& options) {
  Job job(runtime, options.control, LOCUM_MP_KERNEL, series.dtype(), {series.shape()});
  const SeriesRows a(job, series, "the series", options.window, options.control);
  Profile blank = checked_options(job, options, true);
  if (a.count() == 0) return {};
  const Profile whole = self_join(job, a.joined(), a.length(), blank, options.left_right);
  blank.report = job.finish();
  std::vector<Profile> profiles;
  profiles.reserve(static_cast<std::size_t>(a.count()));
  for (std::int64_t k = 0; k < a.count(); ++k) {
    profiles.push_back(cut_out(whole, k * a.length(), a.length(), blank));
  }
  return profiles;
}

std::vector<Profile> matrix_profiles(Runtime& runtime, const Input& series, const Input& against,
                                     const ProfileOptions& options) {
  Job job(runtime, options.control, LOCUM_MP_KERNEL, series.dtype(),
          {series.shape(), against.shape()});
  const SeriesRows a(job, series, "the series", options.window, options.control);
  const SeriesRows b(job, against, "the second series", options.window, options.control);
  Profile blank = checked_options(job, options, false);
  if (a.count() == 0 || b.count() == 0) return {};
  const std::vector<Profile> wholes =
      join(job, a.joined(), a.length(), b.joined(), b.length(), blank);
  // Every profile copies the report, so its repeated stages are folded to keep memory linear.
  blank.report = finish_folded(job);
  std::vector<Profile> profiles;
  profiles.reserve(static_cast<std::size_t>(a.count() * b.count()));
  for (std::int64_t k = 0; k < a.count(); ++k) {
    for (const Profile& whole : wholes) {
      profiles.push_back(cut_out(whole, k * a.length(), a.length(), blank));
    }
  }
  return profiles;
}

Profile extend(Runtime& runtime, const Profile& earlier, const Input& series,
               const Control& control) {
  Job job(runtime, control, LOCUM_MP_KERNEL, series.dtype(), {series.shape()});
  if (const Fault fault = check_whole_profile(earlier)) job.reject(*fault);
  if (earlier.distance.empty() || !earlier.self_join || earlier.exclusion < 0) {
    job.reject("only a finished self-join can be extended");
  }
  const std::int64_t before = std::ssize(earlier.distance) + earlier.window - 1;
  if (series.size() < before) {
    job.reject(concat("the profile was made from ", before, " samples, and the series has only ",
                      series.size(), "; give the old samples followed by the new"));
  }
  const ArrayView a = checked_series(job, series, "the series", earlier.window, control);
  Profile profile = self_join(job, a, a.size(), earlier, !earlier.left.distance.empty());
  profile.report = job.finish();
  return profile;
}

BlockProfile profile_block(Runtime& runtime, const Input& rows, const Input& columns,
                           const BlockPlace& place, const ProfileOptions& options) {
  const Control& control = options.control;
  Job job(runtime, control, LOCUM_MP_KERNEL, rows.dtype(), {rows.shape(), columns.shape()});
  const ArrayView a = checked_series(job, rows, "the series", options.window, control);
  const ArrayView b = checked_series(job, columns, "the second series", options.window, control);
  for (const std::int64_t first : {place.first_row, place.first_column}) {
    if (first < 0 || first > largest_index) job.reject(concat("a block cannot start at ", first));
  }
  BlockProfile block{checked_options(job, options, place.self_join)};
  block.rows.first = place.first_row;
  if (place.self_join) {
    self_join_block(job, a, b, place, options.left_right, block);
  } else {
    const std::int64_t lead = place.first_row - place.first_column;
    block.rows = std::move(join(job, a, a.size(), b, b.size(), block.rows, lead).front());
    shift(block.rows, place.first_column);
  }
  block.rows.report = job.finish();
  if (place.self_join) block.columns.report = block.rows.report;
  return block;
}

}  // namespace locum
