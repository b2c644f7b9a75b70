// The phases that every kind of profile goes through, from its options to its rows.
#pragma once

#include "locum/neighbors.hpp"
#include "matrix_profile/copies.hpp"
#include "matrix_profile/pairs.hpp"

namespace locum::mp {

inline constexpr std::int64_t largest_index = std::int64_t{1} << 56;

/// A profile without rows, which records the options.
Profile checked_options(Job& job, const ProfileOptions& options, bool self_join);
/// `windows` and `other_windows` are how many entries each mask must have, if it has any.
void check_comparison(Job& job, const Comparison& comparison, std::int64_t windows,
                      std::int64_t other_windows);

/// The least j - i of a self-join's pairs, kept clear of overflow.
std::int64_t first_diagonal(const Profile& profile);

/// `series` holds one or more series end to end, each of `length` samples. `constant` is empty, or
/// has the windows of each in turn.
void prepare(Job& job, Series& series, std::int64_t length, const std::vector<bool>& constant = {});

void sweep(Job& job, const Pairs& pairs, const std::vector<Block>& blocks, Nearest& of_rows,
           Nearest* of_columns);

/// Completes what a sweep found for the block's rectangle, which is within reach: adds the pairs
/// that have a constant window, and chooses among the `copies` of the columns.
void settle(const Series& rows, const Series& columns, const Copies& copies, const Block& block,
            Reach reach, Nearest& nearest);

/// The distance to each row's neighbour, directly and in f64.
Neighbors measure(Job& job, const Series& rows, const Series& columns,
                  std::vector<std::int64_t> neighbor);

/// Gives the profile its rows, and says which of them are constant.
void set_rows(Profile& profile, const Series& series, Neighbors rows);

/// Ends the job. A stage that ran several times in a row is listed once.
Report finish_folded(Job& job);

}  // namespace locum::mp
