// The machine's own limits, on every thread and the best vector target, with no call of locum.
#include <hwy/cache_control.h>

#include <cmath>
#include <cstring>
#include <thread>

#include "bench.hpp"
#include "platform/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limits.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace locum::bench::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Sums `count` words, as `streams` equal parts side by side. Level 0 is no prefetching.
std::uint64_t sum_words(const std::uint64_t* words, std::size_t count, std::size_t streams,
                        int prefetch_level) {
  constexpr std::size_t line = 8;
  const hn::CappedTag<std::uint64_t, line> d;
  auto sum = hn::Zero(d);
  const std::size_t part = count / streams;
  for (std::size_t i = 0; i < part; i += 2 * line) {
    for (const std::uint64_t* at = words + i; at < words + count; at += part) {
      for (const std::uint64_t* ahead : {at + 32 * line, at + 33 * line}) {
        if (prefetch_level == 1) __builtin_prefetch(ahead, 0, 3);
        if (prefetch_level == 2) __builtin_prefetch(ahead, 0, 2);
      }
      for (std::size_t k = 0; k < line; k += hn::Lanes(d)) {
        sum += hn::Load(d, at + k) + hn::Load(d, at + line + k);
      }
    }
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

void stream_words(const std::uint64_t* from, std::uint64_t* to, std::size_t count) {
  const hn::ScalableTag<std::uint64_t> d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d))
    hn::Stream(hn::Load(d, from + i), d, to + i);
  hwy::FlushStream();
}

/// Returns the operations done. Twelve chains fill two units whose latency is up to six cycles.
template <class T>
double multiply_add(T half, std::int64_t turns) {
  constexpr int chains = 12;
  const hn::ScalableTag<T> d;
  const auto factor = hn::Set(d, half);
  hn::Vec<decltype(d)> values[chains];
  for (int k = 0; k < chains; ++k) values[k] = hn::Set(d, half * static_cast<T>(k + 3));
  for (std::int64_t turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 12
    for (auto& value : values) value = hn::MulAdd(value, factor, factor);
  }
  auto total = hn::Zero(d);
  for (const auto& value : values) total += value;
  // Each chain has settled at 1, so this counts the lanes that did the work.
  return 2 * std::round(hn::GetLane(hn::SumOfLanes(d, total))) * static_cast<double>(turns);
}

double multiply_add_in(bool f64, double half, std::int64_t turns) {
  return f64 ? multiply_add(half, turns) : multiply_add(static_cast<float>(half), turns);
}

}  // namespace locum::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace locum::bench {

HWY_EXPORT(sum_words);
HWY_EXPORT(stream_words);
HWY_EXPORT(multiply_add_in);

namespace {

using Way = std::function<void(std::size_t thread)>;

std::size_t thread_count() {
  const int usable = os::usable_cores();
  const char* limit = std::getenv("LOCUM_THREADS");
  const int wanted = limit == nullptr ? 0 : std::atoi(limit);
  return wanted > 0 ? std::min(wanted, usable) : usable;
}

Report on_every_thread(const Way& way) {
  std::vector<std::jthread> others;
  for (std::size_t thread = 1; thread < thread_count(); ++thread) others.emplace_back(way, thread);
  way(0);
  return {};
}

/// Which loop comes nearest to the limit differs from one processor to the next.
std::function<Report()> fastest_of(const std::vector<Way>& ways) {
  auto shortest = std::chrono::steady_clock::duration::max();
  Way best;
  for (int round = 0; round < 3; ++round) {
    for (const Way& way : ways) {
      const auto start = std::chrono::steady_clock::now();
      on_every_thread(way);
      const auto time = std::chrono::steady_clock::now() - start;
      if (time < shortest) shortest = time, best = way;
    }
  }
  return [best] { return on_every_thread(best); };
}

/// About a gibibyte of the numbers from 0, in a part for each thread.
struct Words {
  Words() {
    on_every_thread([this](std::size_t thread) {
      for (std::size_t i = 0; i < each; ++i) part(thread)[i] = thread * each + i;
    });
  }
  std::uint64_t* part(std::size_t thread) { return &array.values<std::uint64_t>()[thread * each]; }
  double bytes() const { return 8 * static_cast<double>(array.size()); }

  std::size_t each = (std::size_t{1} << 17) / thread_count() * 1024;
  Array array{DType::u64, {static_cast<std::int64_t>(each * thread_count())}};
};

Subject read_limit() {
  const auto words = std::make_shared<Words>();
  const auto sums = std::make_shared<std::vector<std::uint64_t>>(thread_count());
  std::vector<Way> ways;
  for (const std::size_t streams : {1, 2, 4}) {
    for (const int level : {0, 1, 2}) {
      ways.emplace_back([=](std::size_t thread) {
        (*sums)[thread] =
            HWY_DYNAMIC_DISPATCH(sum_words)(words->part(thread), words->each, streams, level);
      });
    }
  }
  const auto check = [=] {
    const auto count = static_cast<std::uint64_t>(words->array.size());
    std::uint64_t total = 0;
    for (const std::uint64_t sum : *sums) total += sum;
    if (total != count * (count - 1) / 2) throw Wrong{"the sum is wrong"};
  };
  return {fastest_of(ways), check, words->bytes()};
}

/// Counts the bytes read and the bytes written.
Subject copy_limit() {
  const auto from = std::make_shared<Words>();
  const auto to = std::make_shared<Words>();
  std::ranges::fill(to->array.values<std::uint64_t>(), 0);
  const Way library = [=](std::size_t thread) {
    std::memcpy(to->part(thread), from->part(thread), 8 * from->each);
  };
  const Way streamed = [=](std::size_t thread) {
    HWY_DYNAMIC_DISPATCH(stream_words)(from->part(thread), to->part(thread), from->each);
  };
  const auto check = [=] {
    if (std::memcmp(to->part(0), from->part(0), 8 * from->array.size()) != 0) {
      throw Wrong{"the copy is wrong"};
    }
  };
  return {fastest_of({library, streamed}), check, 2 * from->bytes()};
}

Subject fma_limit(bool f64) {
  const auto work = [f64] {
    const volatile double half = 0.5;  // Unknown to the compiler.
    return HWY_DYNAMIC_DISPATCH(multiply_add_in)(f64, half, 20'000'000);
  };
  const double each = work();
  const auto done = std::make_shared<std::vector<double>>(thread_count());
  const auto check = [=] {
    for (const double count : *done) {
      if (!(count == each && count > 0)) throw Wrong{"a thread's result is wrong"};
    }
  };
  return {[=] { return on_every_thread([&](std::size_t thread) { (*done)[thread] = work(); }); },
          check, each * static_cast<double>(done->size())};
}

}  // namespace

void add_limits() {
  add("limit/read", read_limit);
  add("limit/copy", copy_limit);
  add("limit/fma/f32", [] { return fma_limit(false); });
  add("limit/fma/f64", [] { return fma_limit(true); });
}

}  // namespace locum::bench
#endif
