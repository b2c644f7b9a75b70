// Checks the sizes of a launch, and proposes a group size if it has none.
#include "locum/text.hpp"
#include "user/plan.hpp"

namespace locum::user {
namespace {

using detail::concat;

constexpr std::int64_t most_items = std::int64_t{1} << 48;
constexpr std::int64_t most_in_a_group = 1 << 16;
constexpr std::int64_t proposed_items = 256;

void set_sizes(const Dims& sizes, std::int64_t (&three)[3], const char* what, std::int64_t least,
               std::int64_t most) {
  std::int64_t all = 1;
  for (std::size_t d = 0; d < 3; ++d) {
    three[d] = d < sizes.size() ? sizes[d] : 1;
    if (three[d] < least)
      throw Refusal(concat(what, ' ', to_string(sizes), " has a length below ", least));
    if (three[d] > most / all) {
      throw Refusal(concat(what, ' ', to_string(sizes), " has more than ", most, " work-items"));
    }
    all *= std::max<std::int64_t>(three[d], 1);
  }
}

Dims fixed_group(const Signature& kernel, const LaunchOptions& options) {
  const std::size_t dimensions = options.global.size();
  if (options.local.size() != 0 && options.local.size() != dimensions) {
    throw Refusal(concat("the group size ", to_string(options.local), " and the global size ",
                         to_string(options.global), " differ in their dimensions"));
  }
  if (kernel.required_group.empty()) return options.local;
  const std::span required(kernel.required_group);
  const Dims group(required.first(dimensions));
  const bool fits =
      std::ranges::all_of(required.subspan(dimensions), [](auto n) { return n == 1; });
  if (!fits || (options.local.size() != 0 && options.local != group)) {
    throw Refusal("the kernel's reqd_work_group_size is " + to_string(Dims(required)));
  }
  return group;
}

/// Powers of two, which kernels often assume, and as near to a square as the global size allows.
void propose_group(locum_user_launch& launch) {
  std::ranges::fill(launch.local, 1);
  for (std::int64_t items = 1, before = 0; items != before;) {
    before = items;
    for (int d = 0; d < 3 && items < proposed_items; ++d) {
      if (launch.global[d] % (2 * launch.local[d]) != 0) continue;
      launch.local[d] *= 2;
      items *= 2;
    }
  }
}

}  // namespace

locum_user_launch sizes_for(const Signature& kernel, const LaunchOptions& options) {
  if (options.global.size() < 1 || options.global.size() > 3) {
    throw Refusal(
        concat("the global size needs 1 to 3 dimensions, and has ", options.global.size()));
  }
  locum_user_launch launch{};
  launch.dimensions = static_cast<std::int32_t>(options.global.size());
  launch.flags = (kernel.sees_groups ? LOCUM_USER_SEES_GROUPS : 0) |
                 (options.separable ? LOCUM_USER_SEPARABLE : 0);
  set_sizes(options.global, launch.global, "the global size", 0, most_items);
  const Dims group = fixed_group(kernel, options);
  if (group.size() == 0) {
    propose_group(launch);
    return launch;
  }
  launch.flags |= LOCUM_USER_FIXED_GROUP;
  set_sizes(group, launch.local, "the group size", 1, most_in_a_group);
  for (int d = 0; d < 3; ++d) {
    if (launch.global[d] % launch.local[d] == 0) continue;
    throw Refusal(concat("the group size ", to_string(group), " does not divide the global size ",
                         to_string(options.global),
                         ": round the global size up, or leave the group size out"));
  }
  return launch;
}

}  // namespace locum::user
