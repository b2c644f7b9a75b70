// Groups queued tasks into batches, and keeps their first failure for the host.
#include "sessions/backlog.hpp"

#include <utility>

namespace locum::detail {
namespace {

constexpr double batch_seconds = 0.02;
constexpr std::size_t longest_batch = 64;
constexpr std::size_t most_paces = 1024;

}  // namespace

template <class Function>
void Backlog::unless_failed(const Function& function) noexcept {
  try {
    if (!failure_) function();
  } catch (Failure& failure) {
    failure_ = std::move(failure);
  } catch (const std::exception&) {
    failure_.emplace().outcome = Outcome::out_of_memory;
  }
}

void Backlog::run(wire::Reader& message) {
  running_ = true;
  unless_failed([&] {
    device_ = message.get<int>();
    const auto operations = message.get<double>();
    for (wire::StepMemory memory; message.more();) {
      const Step step = message.step(memory, nullptr);
      if (const auto* run = std::get_if<step::Run>(&step)) {
        launch(*run, operations);
      } else {
        await_batch();
        session_.execute(device_, {&step, 1}, monitor_);
      }
      monitor_.progress(0);
    }
  });
  running_ = false;
  ++count_;
}

void Backlog::launch(const step::Run& step, double operations) {
  if (batch_.empty() && paces_.size() > most_paces) paces_.clear();
  auto found = paces_.find(std::string_view(step.program));
  if (found == paces_.end()) found = paces_.emplace(step.program, Pace()).first;
  Pace& pace = found->second;
  if (batch_.empty()) batch_start_ = Clock::now();
  session_.launch(device_, step, monitor_);
  batch_.push_back(&pace);
  pace.operations += operations;
  expected_seconds_ += pace.seconds_each > 0 ? pace.seconds_each * operations : batch_seconds;
  if (expected_seconds_ >= batch_seconds || batch_.size() == longest_batch) await_batch();
}

void Backlog::await_batch() {
  if (batch_.empty()) return;
  session_.finish_launches(device_);
  monitor_.progress(0);
  const double seconds = seconds_since(batch_start_);
  for (Pace* pace : batch_) {
    if (pace->operations > 0) pace->seconds_each = seconds / std::exchange(pace->operations, 0);
  }
  batch_.clear();
  expected_seconds_ = 0;
}

void Backlog::end_batch() noexcept {
  unless_failed([&] { await_batch(); });
}

void Backlog::finish(wire::Writer& reply) {
  end_batch();
  if (failure_) throw Failure(*failure_);
  for (const auto& [index, variant] : ran_as_) reply.put(index, variant);
  ran_as_.clear();
  count_ = 0;
}

}  // namespace locum::detail
