// Shares a launch's work-groups among threads, or calls the stand-in function.
#include "user/stand_in.hpp"

#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "locum/thread_team.hpp"

namespace locum::user {
namespace {

/// Runs `body` for each piece, and afterwards throws what the first to fail threw.
template <class Body>
bool share_pieces(const locum_user_threads& threads, std::int64_t pieces, const Body& body) {
  struct Work {
    const Body& body;
    std::atomic<bool> failed = false;
    std::exception_ptr thrown{};
  } work{body};
  const auto one = [](void* context, std::int64_t piece) {
    Work& shared = *static_cast<Work*>(context);
    try {
      if (!shared.failed) shared.body(piece);
    } catch (...) {
      if (!shared.failed.exchange(true)) shared.thrown = std::current_exception();
    }
  };
  const bool finished = threads.share(threads.context, pieces, one, &work) == 0;
  if (work.failed) std::rethrow_exception(work.thrown);
  return finished;
}

}  // namespace

std::int64_t group_count(const Plan& plan, const std::int64_t (&local)[3]) {
  std::int64_t count = 1;
  for (int d = 0; d < 3; ++d) count *= (plan.launch.global[d] + local[d] - 1) / local[d];
  return count;
}

bool is_aligned(const Signature& kernel, const Plan& plan, std::size_t slot, const void* data) {
  for (std::size_t i = 0; i < plan.arguments.size(); ++i) {
    const locum_user_argument& one = plan.arguments[i];
    const bool takes = (one.kind == LOCUM_USER_GLOBAL || one.kind == LOCUM_USER_CONSTANT) &&
                       std::cmp_equal(one.operand, slot);
    if (takes && reinterpret_cast<std::uintptr_t>(data) % kernel.parameters[i].alignment != 0)
      return false;
  }
  return true;
}

void fill_with_zeros(const MutableView& row, detail::ThreadTeam& team) {
  team.share(row.size(), 4 * detail::ThreadTeam::least_bytes,
             [&](std::int64_t first, std::int64_t count) {
               std::fill_n(static_cast<std::byte*>(row.data()) + first, count, std::byte{0});
             });
}

bool HostRun::run_all(const locum_user_threads& threads, detail::ThreadTeam& team) {
  zeroes_as_it_goes_ = kernel_.compiled != nullptr && !plan_.has(LOCUM_USER_SEES_GROUPS);
  for (std::size_t slot = 0; slot < plan_.slots.size(); ++slot) {
    if (plan_.slots[slot].access != Access::write) continue;
    const locum_user_argument& output = plan_.arguments[plan_.slots[slot].parameter];
    const std::int64_t later = zeroes_as_it_goes_ ? output.bytes_per_item * plan_.items() : 0;
    fill_with_zeros(arrays_[slot].slice(0, later, output.bytes - later), team);
  }
  locum_user_coverage all{};
  std::ranges::copy(plan_.launch.local, all.local);
  if (!plan_.has(LOCUM_USER_SEES_GROUPS)) {
    // Long rows vectorise, but a few heavy work-items must still reach every thread.
    const std::uint64_t share =
        std::clamp<std::int64_t>(plan_.items() / 8 / threads.count, 1, 4096);
    const auto items = static_cast<std::int64_t>(std::bit_floor(share));
    all.local[0] = std::min(items, plan_.launch.global[0]);
    all.local[1] = std::min(items / all.local[0], plan_.launch.global[1]);
    all.local[2] = std::min(items / all.local[0] / all.local[1], plan_.launch.global[2]);
  }
  all.group_count[0] = group_count(plan_, all.local);
  return replay(all, threads);
}

bool HostRun::replay(const locum_user_coverage& coverage, const locum_user_threads& threads) const {
  if (kernel_.compiled == nullptr) return call_function(), true;
  for (int i = 0; i < 3; ++i) {
    if (!share_groups(coverage.local, coverage.first_group[i], coverage.group_count[i], threads))
      return false;
  }
  return true;
}

void HostRun::replay_backwards(const locum_user_coverage& coverage) const {
  for (int i = 2; i >= 0; --i) {
    for (std::int64_t group = coverage.group_count[i]; group-- > 0;) {
      run_groups(coverage.local, coverage.first_group[i] + group, 1);
    }
  }
}

void HostRun::call_function() const {
  std::vector<MutableView> views;
  std::vector<Array> values;
  for (std::size_t i = 0; i < plan_.arguments.size(); ++i) {
    const locum_user_argument& argument = plan_.arguments[i];
    const std::optional<Layout>& layout = plan_.layouts[i];
    if (!layout) continue;
    if (argument.kind != LOCUM_USER_VALUE) {
      views.emplace_back(arrays_[argument.operand].data(), *layout);
      continue;
    }
    views.push_back(values.emplace_back(layout->dtype(), layout->shape()).view());
    std::memcpy(views.back().data(), argument.value, bytes_in(*layout));
  }
  kernel_.function(
      Dims(std::span<const std::int64_t>(plan_.launch.global, plan_.launch.dimensions)), views);
}

bool HostRun::share_groups(const std::int64_t (&local)[3], std::int64_t first, std::int64_t count,
                           const locum_user_threads& threads) const {
  if (count == 0) return true;
  // Enough pieces to even out unequal work, and small ones, since a cancellation waits for them.
  constexpr std::int64_t most_items = 1 << 15;
  const std::int64_t most =
      std::max<std::int64_t>(most_items / (local[0] * local[1] * local[2]), 1);
  const std::int64_t each = std::clamp<std::int64_t>(count / 32 / threads.count, 1, most);
  return share_pieces(threads, (count + each - 1) / each, [&](std::int64_t piece) {
    const std::int64_t length = std::min(each, count - piece * each);
    if (zeroes_as_it_goes_) zero_own_elements(local, first + piece * each, length);
    run_groups(local, first + piece * each, length);
  });
}

// The groups of `run_all` are parts of a row, whole rows or whole planes, so they have no gaps.
void HostRun::zero_own_elements(const std::int64_t (&local)[3], std::int64_t first,
                                std::int64_t count) const {
  const auto first_item = [&](std::int64_t group) {
    std::int64_t item = 0;
    for (std::int64_t d = 0, stride = 1; d < 3; stride *= plan_.launch.global[d++]) {
      const std::int64_t groups = (plan_.launch.global[d] + local[d] - 1) / local[d];
      item += (d < 2 ? group % groups : group) * local[d] * stride;
      group /= groups;
    }
    return std::min(item, plan_.items());
  };
  const std::int64_t begin = first_item(first);
  const std::int64_t end = first_item(first + count);
  for (const std::size_t parameter : plan_.own) {
    const locum_user_argument& output = plan_.arguments[parameter];
    std::memset(arrays_[output.operand].data<std::uint8_t>() + begin * output.bytes_per_item, 0,
                (end - begin) * output.bytes_per_item);
  }
}

void HostRun::run_groups(const std::int64_t (&local)[3], std::int64_t first,
                         std::int64_t count) const {
  Arrays local_memory;
  std::vector<void*> addresses;
  addresses.reserve(plan_.arguments.size());
  std::size_t locals = 0;
  for (const locum_user_argument& one : plan_.arguments) {
    if (one.kind == LOCUM_USER_LOCAL) {
      local_memory.add_new(one.bytes + one.bytes_per_item * local[0] * local[1] * local[2],
                           nullptr);
    }
    addresses.push_back(one.kind == LOCUM_USER_LOCAL   ? local_memory[locals++].data()
                        : one.kind == LOCUM_USER_VALUE ? const_cast<unsigned char*>(one.value)
                                                       : arrays_[one.operand].data());
  }
  const auto& global = plan_.launch.global;
  const locum_group_range range{sizeof range,
                                plan_.launch.dimensions,
                                {global[0], global[1], global[2]},
                                {local[0], local[1], local[2]},
                                first,
                                count,
                                addresses.data()};
  if (const char* mistake = kernel_.compiled(&range)) {
    throw Refusal("kernel " + kernel_.signature.name + ": " + mistake);
  }
}

}  // namespace locum::user
