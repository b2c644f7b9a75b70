// Faults for the scripted plugin and the OpenCL layer to inject. The script is a shared file, so a
// test can change it, and read its counts, while workers come and go.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "support/system.hpp"

namespace locum::test {

inline void sleep_milliseconds(int count) {
  std::this_thread::sleep_for(std::chrono::milliseconds(count));
}

enum class Action {
  none,
  fail,  // With the rule's outcome or code.
  segfault,
  abort,
  exit,
  hang,
  delay,  // For `code` milliseconds, in silence.
  slow,   // Likewise, but with progress, and cancellable.
  print,
  do_nothing,  // And report success.
  garble,
  zero,  // A by-value argument.
};

struct Rule {
  char point[32] = "";  ///< A function's name, or "*".
  Action action = Action::none;
  std::int32_t code = 0;
  std::int32_t outcome = 0;
  std::uint32_t flags = 0;
  char variant[16] = "";  ///< Empty for any.
  std::int64_t skip = 0;  ///< Matching calls to let pass first.
  std::int64_t times = 1'000'000'000;
  std::int64_t above = -1;  ///< Only calls whose size is above this.
};

struct Script {
  static constexpr const char* variable = "LOCUM_TEST_SCRIPT";

  /// The script that the environment names, mapped for good.
  static Script& shared() {
    static auto* const script = static_cast<Script*>(map_file_named_by(variable, sizeof(Script)));
    return *script;
  }

  void reset() {
    rule_count = calls = fired = 0;
    limits = Limits::honest;
    answer_count = kernel_group_limit = last_group = last_items = largest_transfer = 0;
  }

  /// Makes the layer give `value` for a query of clGetDeviceInfo. The latest answer wins.
  void answer(std::uint32_t query, std::uint64_t value) {
    answers.at(answer_count++) = {query, value};
  }

  void add(const Rule& rule) {
    rules.at(rule_count) = rule;
    seen.at(rule_count) = 0;
    ++rule_count;
  }

  /// Records a call, and carries out what is the same everywhere. Returns the rule that fired.
  const Rule* enter(std::string_view point, std::string_view variant = {}, std::int64_t size = 0) {
    if (const std::int64_t n = calls++; n < std::ssize(trace)) {
      trace[n][point.copy(trace[n].data(), trace[n].size() - 1)] = '\0';
    }
    last_process = process_id();
    for (std::int64_t i = 0; i < rule_count; ++i) {
      const Rule& rule = rules[i];
      if ((point != rule.point && rule.point[0] != '*') || size <= rule.above ||
          (rule.variant[0] != '\0' && variant != rule.variant)) {
        continue;
      }
      if (const std::int64_t n = seen[i]++ - rule.skip; n < 0 || n >= rule.times) continue;
      ++fired;
      act(rule);
      return &rule;
    }
    return nullptr;
  }

  std::int64_t count(std::string_view point) const {
    std::int64_t total = 0;
    for (std::int64_t n = 0; n < calls && n < std::ssize(trace); ++n)
      total += point == trace[n].data();
    return total;
  }

  /// `flat` allows (1024, 1, 1) items. `lying` allows one, whatever the device claims.
  enum class Limits { honest, flat, lying };
  struct Answer {
    std::uint32_t query;
    std::uint64_t value;
  };

  std::array<Rule, 8> rules;
  std::array<std::atomic<std::int64_t>, 8> seen;
  std::atomic<std::int64_t> rule_count;
  std::atomic<std::int64_t> calls;
  std::atomic<std::int64_t> fired;
  std::atomic<std::int64_t> live_buffers;
  std::atomic<int> last_process;
  std::atomic<Limits> limits;
  std::array<Answer, 8> answers;
  std::atomic<std::int64_t> answer_count;
  std::atomic<std::int64_t> kernel_group_limit;  ///< Every built kernel's own, or 0 to leave it.
  std::atomic<std::int64_t> last_group;          ///< The items in a group of the latest launch.
  std::atomic<std::int64_t> last_items;          ///< And in all of its groups.
  std::atomic<std::int64_t> largest_transfer;    ///< In bytes, either way.
  std::array<std::array<char, 32>, 8192> trace;

 private:
  static void act(const Rule& rule) {
    if (rule.action == Action::print || rule.action == Action::abort)
      std::puts("the driver says hello");
    if (rule.action == Action::abort) std::abort();
    if (rule.action == Action::exit) std::_Exit(rule.code);
    if (rule.action == Action::delay) sleep_milliseconds(rule.code);
    if (rule.action == Action::segfault) crash();
    while (rule.action == Action::hang) sleep_milliseconds(1000);
  }
};

}  // namespace locum::test
