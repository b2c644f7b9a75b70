// Chooses group sizes, and cuts a range of groups into boxes.
#include "user/groups.hpp"

#include <bit>

#include "api.hpp"
#include "locum/text.hpp"

namespace locum::opencl::users {
namespace {

std::int64_t local_bytes_for(std::span<const locum_user_argument> arguments, std::int64_t items) {
  std::int64_t bytes = 0;
  for (const locum_user_argument& argument : arguments) {
    if (argument.kind == LOCUM_USER_LOCAL)
      bytes += argument.bytes + argument.bytes_per_item * items;
  }
  return bytes;
}

std::int64_t power_of_two_within(std::int64_t limit) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(limit)));
}

/// The last groups are padded, so any size will do. Rows are long, for the sake of memory.
Triple padded_group(const locum_user_launch& launch, const GroupLimits& limits, bool is_cpu) {
  const auto along = [&](int d, std::int64_t most) {
    return power_of_two_within(std::min({most, limits.along[d], 2 * launch.global[d] - 1}));
  };
  // A CPU runs each group on one core, so a few heavy work-items must not share a group.
  const std::int64_t all = launch.global[0] * launch.global[1] * launch.global[2];
  const std::int64_t items =
      is_cpu ? std::clamp<std::int64_t>(all / 64, 1, limits.items) : limits.items;
  const std::int64_t rows = is_cpu ? 1 : along(1, std::clamp<std::int64_t>(items / 64, 1, 2));
  const std::int64_t x = along(0, items / rows);
  const std::int64_t y = along(1, items / x);
  std::int64_t z = along(2, items / (x * y));
  while (launch.global[2] % z != 0) z /= 2;
  return {x, y, z};
}

void require_fit(const Triple& group, std::int64_t local_bytes, const GroupLimits& limits) {
  const auto text = [](const Triple& sizes) {
    return detail::concat(sizes[0], 'x', sizes[1], 'x', sizes[2]);
  };
  const bool too_long = !std::ranges::equal(group, limits.along, std::less_equal());
  if (too_long || product(group) > limits.items) {
    throw plugin::Failure(
        LOCUM_LAUNCH_REFUSED,
        detail::concat("groups of ", text(group), " were asked for, and the device allows ",
                       limits.items, " work-items, within ", text(limits.along)),
        CL_INVALID_WORK_GROUP_SIZE);
  }
  if (local_bytes > limits.local_bytes) {
    throw plugin::Failure(LOCUM_LAUNCH_REFUSED,
                          detail::concat("the arguments need ", local_bytes,
                                         " bytes of local memory, and the device has ",
                                         limits.local_bytes, " to spare"),
                          CL_OUT_OF_RESOURCES, LOCUM_STATUS_THIS_TASK_ONLY);
  }
}

}  // namespace

Triple group_for(const locum_user_launch& launch, std::span<const locum_user_argument> arguments,
                 const GroupLimits& limits, bool is_cpu) {
  Triple group = std::to_array(launch.local);
  const bool fixed = (launch.flags & LOCUM_USER_FIXED_GROUP) != 0;
  if (!fixed && (launch.flags & LOCUM_USER_SEES_GROUPS) == 0)
    return padded_group(launch, limits, is_cpu);
  if (!fixed) {
    for (int d = 0; d < 3; ++d) group[d] = power_of_two_within(std::min(group[d], limits.along[d]));
    while (product(group) > 1 &&
           (product(group) > limits.items ||
            local_bytes_for(arguments, product(group)) > limits.local_bytes)) {
      *std::max_element(group.rbegin(), group.rend()) /= 2;
    }
  }
  require_fit(group, local_bytes_for(arguments, product(group)), limits);
  return group;
}

std::int64_t rounds_for(const locum_user_launch& launch, const Triple& group, std::int64_t most,
                        std::int64_t compute_units) {
  // With fewer groups than this for each compute unit, the last to finish would set the time.
  constexpr std::int64_t groups_to_keep = 128;
  const std::int64_t groups = product(std::to_array(launch.global)) / product(group);
  const int axis = axis_of_rounds(launch);
  const std::int64_t across = divide_up(launch.global[axis], group[axis]);
  const std::int64_t rounds =
      std::clamp<std::int64_t>(groups / groups_to_keep / compute_units, 1, most);
  return divide_up(across, divide_up(across, rounds));  // The same groups, with the least padding.
}

Box box_at(const Triple& groups, std::int64_t first, std::int64_t most) {
  Box box{{first % groups[0], first / groups[0] % groups[1], first / groups[0] / groups[1]},
          {1, 1, 1}};
  for (int d = 0; d < 3; ++d) {
    box.count[d] = std::min(most, groups[d] - box.first[d]);
    if (box.count[d] < groups[d]) break;
    most /= groups[d];
  }
  return box;
}

locum_user_coverage coverage_of(const Triple& groups, const Triple& local,
                                std::int64_t sample_items) {
  const std::int64_t all = product(groups);
  const std::int64_t each = divide_up(sample_items, 3 * product(local));
  if (each == 0 || 3 * each >= all) return {{local[0], local[1], local[2]}, {}, {all}};
  return {{local[0], local[1], local[2]}, {0, (all - each) / 2, all - each}, {each, each, each}};
}

}  // namespace locum::opencl::users
