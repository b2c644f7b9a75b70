// Runs the work-items of some groups on the calling thread, and tells each where it is.
#pragma once

#include <memory>

#include "locum/group_range.h"
#include "locum/opencl_c/vector.hpp"

namespace locum::opencl_c {

struct Triple {
  i64 x, y, z;

  /// It is no array, so that it can live in registers.
  LOCUM_CL_INLINE u64 at(u32 dimension, i64 beyond) const {
    return static_cast<u64>(dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond);
  }
};

struct Item {
  u32 dimensions;
  Triple global_size, local_size, groups, group, global, local;

  LOCUM_CL_INLINE u32 get_work_dim() const { return dimensions; }
  LOCUM_CL_INLINE u64 get_global_size(u32 d) const { return global_size.at(d, 1); }
  LOCUM_CL_INLINE u64 get_local_size(u32 d) const { return local_size.at(d, 1); }
  LOCUM_CL_INLINE u64 get_num_groups(u32 d) const { return groups.at(d, 1); }
  LOCUM_CL_INLINE u64 get_group_id(u32 d) const { return group.at(d, 0); }
  LOCUM_CL_INLINE u64 get_global_id(u32 d) const { return global.at(d, 0); }
  LOCUM_CL_INLINE u64 get_local_id(u32 d) const { return local.at(d, 0); }
  LOCUM_CL_INLINE static u64 get_global_offset(u32) { return 0; }
  LOCUM_CL_INLINE bool is_first() const { return (local.x | local.y | local.z) == 0; }
};

LOCUM_CL_INLINE Item at_first_group(const locum_group_range& range) {
  const Triple size{range.global[0], range.global[1], range.global[2]};
  const Triple local{range.local[0], range.local[1], range.local[2]};
  const Triple groups{(size.x - 1) / local.x + 1, (size.y - 1) / local.y + 1,
                      (size.z - 1) / local.z + 1};
  const i64 row = range.first_group / groups.x;
  const Triple group{range.first_group % groups.x, row % groups.y, row / groups.y};
  return {static_cast<u32>(range.dimensions), size, local, groups, group, {}, {}};
}

LOCUM_CL_INLINE void to_next_group(Item& item) {
  if (++item.group.x < item.groups.x) return;
  item.group.x = 0;
  if (++item.group.y < item.groups.y) return;
  item.group.y = 0;
  ++item.group.z;
}

/// Calls `visit` for each work-item of the group. Kernels keep their ids in `int`s, and compilers
/// see that addresses are consecutive only if the loop's `Index` is one too.
template <class Index, class Visitor>
LOCUM_CL_INLINE void visit_group(Item item, Visitor& visit) {
  const Triple size = item.local_size;
  const Triple first{item.group.x * size.x, item.group.y * size.y, item.group.z * size.z};
  const i64 left = item.global_size.x - first.x;
  const auto begin = static_cast<Index>(first.x);
  const auto end = static_cast<Index>(first.x + (left < size.x ? left : size.x));
  for (i64 z = 0; z < size.z && first.z + z < item.global_size.z; ++z) {
    for (i64 y = 0; y < size.y && first.y + y < item.global_size.y; ++y) {
      for (Index x = begin; x < end; ++x) {
        item.global = {x, first.y + y, first.z + z};
        item.local = {x - begin, y, z};
        visit(item);
      }
    }
  }
}

/// Takes each work-item in turn from one barrier to the next. A kernel with barriers keeps what it
/// needs in its `Frame`, and returns the number of the barrier that it waits at, or 0 at its end.
template <class Kernel>
struct Round {
  const Kernel& kernel;
  typename Kernel::Frame* frame;
  bool is_first;
  int bits_of_any = 0;
  int bits_of_all = -1;

  LOCUM_CL_INLINE void operator()(const Item& item) {
    if (is_first) frame->resume_at = 0;
    const int barrier = kernel(item, *frame++);
    bits_of_any |= barrier;
    bits_of_all &= barrier;
  }
};

template <class Kernel, class Index>
LOCUM_CL_INLINE const char* run_groups(const locum_group_range& range, const Kernel kernel,
                                       typename Kernel::Frame* frames) {
  Item item = at_first_group(range);
  for (i64 left = range.group_count; left > 0; --left, to_next_group(item)) {
    if constexpr (Kernel::has_barriers) {
      for (bool is_first = true;; is_first = false) {
        Round<Kernel> round{kernel, frames, is_first};
        visit_group<Index>(item, round);
        if (round.bits_of_any == 0) break;
        if (round.bits_of_any != round.bits_of_all) {
          return "only some work-items of a group reached a barrier";
        }
      }
    } else {
      visit_group<Index>(item, kernel);
    }
  }
  return nullptr;
}

#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define LOCUM_CL_DISPATCH

template <class Kernel>
__attribute__((target("avx2,fma,bmi,bmi2,popcnt"))) const char* run_with_avx2(
    const locum_group_range& range, const Kernel& kernel, typename Kernel::Frame* frames) {
  return run_groups<Kernel, i32>(range, kernel, frames);
}

template <class Kernel>
__attribute__((target("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512vl,avx512bw,avx512dq"))) const char*
run_with_avx512(const locum_group_range& range, const Kernel& kernel,
                typename Kernel::Frame* frames) {
  return run_groups<Kernel, i32>(range, kernel, frames);
}

inline bool has_avx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

inline bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq");
}
#endif

/// `Kernel` holds the arguments, and then a pointer to the kernel's `local` variables.
template <class Kernel>
const char* run(const locum_group_range& range, Kernel kernel) {
  if (range.group_count <= 0) return nullptr;
  std::unique_ptr<typename Kernel::Shared> shared;
  if constexpr (!std::is_empty_v<typename Kernel::Shared>) {
    shared = std::make_unique<typename Kernel::Shared>();
  }
  kernel.shared = shared.get();
  std::unique_ptr<typename Kernel::Frame[]> frames;
  if constexpr (Kernel::has_barriers) {
    const auto items = static_cast<std::size_t>(range.local[0] * range.local[1] * range.local[2]);
    frames = std::make_unique<typename Kernel::Frame[]>(items);
  }
  if constexpr (Kernel::is_inlined) {
    if (range.global[0] <= INT32_MAX) {
#ifdef LOCUM_CL_DISPATCH
      if constexpr (!Kernel::has_barriers) {
        if (has_avx512()) return run_with_avx512(range, kernel, frames.get());
      }
      if (has_avx2()) return run_with_avx2(range, kernel, frames.get());
#else
      return run_groups<Kernel, i32>(range, kernel, frames.get());
#endif
    }
  }
  return run_groups<Kernel, i64>(range, kernel, frames.get());
}

}  // namespace locum::opencl_c
