// Starts and ends a worker, and logs what it prints.
#include "sessions/worker_process.hpp"

#include <utility>

#include "locum/text.hpp"

namespace locum::detail {

WorkerProcess::WorkerProcess(const WorkerPlan& plan, Logger log)
    : name_(plan.name), timeout_(plan.timeout), log_(std::move(log)) {
  std::array<os::SocketPair, wire::channel_count> requests{os::SocketPair(), os::SocketPair(),
                                                           os::SocketPair()};
  os::SocketPair output(os::SocketPair::Purpose::printing);
  const os::Descriptor memory = os::SharedMemory::create(sizeof(wire::Shared));
  memory_.emplace(memory.get(), sizeof(wire::Shared));
  os::WorkerDescriptors theirs{.output = output.theirs.get(), .memory = memory.get()};
  for (std::size_t channel = 0; channel < requests.size(); ++channel) {
    theirs.sockets.at(channel) = requests[channel].theirs.get();
    sockets_[channel] = std::move(requests[channel].ours);
  }
  process_.emplace(plan.program, plan.environment, theirs);
  output_ = std::move(output.ours);
}

void WorkerProcess::wait(os::Interest& receiving, os::Interest& sending,
                         std::chrono::microseconds awake) {
  constexpr std::chrono::milliseconds tick{10};
  const std::unique_lock listener(listening_, std::try_to_lock);
  std::array<os::Interest, 3> interests{receiving, sending, {listener ? output_.get() : -1}};
  os::wait_for(interests, tick, awake);
  receiving = interests[0];
  sending = interests[1];
  if (interests[2].ready) log_output(false);
}

void WorkerProcess::log_output(bool to_the_end) {
  constexpr std::size_t longest_line = 2000;
  constexpr std::size_t last_words_kept = 400;
  const std::size_t before = printed_.size();
  if (!os::receive_some(output_.get(), printed_)) output_ = os::Descriptor();
  std::erase(printed_, '\r');  // Windows ends lines with it.
  {
    const std::lock_guard lock(mutex_);
    last_words_.append(printed_, before);
    last_words_.erase(0, last_words_.size() - std::min(last_words_.size(), last_words_kept));
  }
  while (!printed_.empty()) {
    const std::size_t end = std::min({printed_.find('\n'), printed_.size(), longest_line});
    if (end == printed_.size() && !to_the_end) break;
    if (end > 0) log_(LogLevel::info, concat(name_, " printed: ", printed_.substr(0, end)));
    printed_.erase(0, end + (end < printed_.size() && printed_[end] == '\n'));
  }
}

void WorkerProcess::forget_last_words() {
  const std::lock_guard lock(mutex_);
  last_words_.clear();
}

std::string WorkerProcess::last_words() {
  const std::lock_guard listener(listening_);
  log_output(true);
  const std::lock_guard lock(mutex_);
  return last_words_.substr(0, last_words_.find_last_not_of(" \n") + 1);
}

bool WorkerProcess::running() {
  const std::lock_guard lock(mutex_);
  return process_->running();
}

Failure WorkerProcess::fate() {
  const std::lock_guard lock(mutex_);
  process_->await_end();
  return {Outcome::crashed, "the worker " + process_->fate(), process_->signal()};
}

bool WorkerProcess::kill() noexcept {
  const std::lock_guard lock(mutex_);
  process_->kill();
  return !std::exchange(killed_, true);
}

}  // namespace locum::detail
