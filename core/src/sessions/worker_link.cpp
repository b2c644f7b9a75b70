// Exchanges frames with a worker, and notices when it crashes or hangs.
#include "sessions/worker_link.hpp"

#include <utility>

#include "locum/text.hpp"

namespace locum::detail {
namespace {

constexpr std::chrono::milliseconds tick{10};
constexpr std::chrono::microseconds awake_for_a_reply{2500};
// Long enough for a healthy launch to end, and short enough to kill and reap within a second.
constexpr double cancel_grace_seconds = 0.5;
constexpr std::size_t longest_line = 2000;
constexpr std::size_t last_words_kept = 400;

}  // namespace

WorkerLink::WorkerLink(const WorkerPlan& plan, std::function<void(LogLevel, std::string_view)> log)
    : name_(plan.name), timeout_(plan.timeout), log_(std::move(log)) {
  os::SocketPair requests;
  os::SocketPair output(os::SocketPair::Purpose::printing);
  const os::Descriptor memory = os::SharedMemory::create(sizeof(wire::Ring));
  memory_.emplace(memory.get(), sizeof(wire::Ring));
  process_.emplace(plan.program, plan.environment,
                   os::WorkerDescriptors{output.theirs.get(), requests.theirs.get(), memory.get()});
  socket_ = std::move(requests.ours);
  output_ = std::move(output.ours);
}

void WorkerLink::begin() {
  ring().cancel = false;
  ring().fraction = 0;
  cancelled_at_.reset();
  last_words_.clear();
}

void WorkerLink::send(wire::Writer& message) {
  unsent_ += message.frame();
  const std::ptrdiff_t sent = os::send_some(socket_.get(), unsent_);
  // If the worker is gone, the wait for its reply says how.
  unsent_.erase(0, sent < 0 ? std::string::npos : static_cast<std::size_t>(sent));
}

wire::Reader WorkerLink::await_reply(Monitor& monitor) {
  last_sign_of_life_ = Clock::now();
  awake_until_ = last_sign_of_life_ + awake_for_a_reply;
  for (bool connected = true;;) {
    if (auto reply = next_reply(monitor)) return std::move(*reply);
    if (!connected) {
      // Ctrl-C may have reached the worker too, and nobody is blamed for that.
      if (monitor.cancelled()) give_up(Outcome::cancelled, "cancelled");
      process_->await_end();
      give_up(Outcome::crashed, "the worker " + process_->fate(), process_->signal());
    }
    check_liveness(monitor);
    connected = exchange();
  }
}

std::optional<wire::Reader> WorkerLink::next_reply(Monitor& monitor) {
  while (auto frame = wire::take_frame(received_)) {
    const auto kind = frame->get<wire::Kind>();
    if (kind == wire::Kind::reply) return frame;
    if (kind == wire::Kind::ran_as) {
      monitor.ran_as(frame->text());
      continue;
    }
    if (kind != wire::Kind::log) wire::throw_garbled();
    const auto level = std::clamp(frame->get<LogLevel>(), LogLevel::trace, LogLevel::error);
    log_(level, frame->text());
  }
  return std::nullopt;
}

bool WorkerLink::exchange() {
  std::array<os::Interest, 3> interests{
      {{socket_.get()}, {output_.get()}, {unsent_.empty() ? -1 : socket_.get(), true}}};
  os::wait_for(interests, tick,
               std::chrono::duration_cast<std::chrono::microseconds>(awake_until_ - Clock::now()));
  if (interests[1].ready) log_output(false);
  if (interests[2].ready) {
    const std::ptrdiff_t sent = os::send_some(socket_.get(), unsent_);
    if (sent < 0) return false;
    unsent_.erase(0, static_cast<std::size_t>(sent));
  }
  if (interests[0].ready) return os::receive_some(socket_.get(), received_);
  // A copy of the worker's socket may live on in some forked child, so silence proves nothing.
  return process_->running();
}

void WorkerLink::check_liveness(Monitor& monitor) {
  if (const std::uint64_t heartbeat = ring().heartbeat; heartbeat != heartbeat_) {
    heartbeat_ = heartbeat;
    monitor.progress(ring().fraction);
    last_sign_of_life_ = Clock::now();
  }
  if (!cancelled_at_ && monitor.cancelled()) {
    cancelled_at_ = Clock::now();
    ring().cancel = true;
  }
  if (cancelled_at_) {
    if (seconds_since(*cancelled_at_) > cancel_grace_seconds) {
      give_up(Outcome::cancelled, "cancelled");
    }
  } else if (seconds_since(last_sign_of_life_) > timeout_ && ring().heartbeat == heartbeat_) {
    give_up(Outcome::timed_out, concat("the worker made no progress for ", timeout_, " s"));
  }
}

void WorkerLink::log_output(bool to_the_end) {
  const std::size_t before = printed_.size();
  if (!os::receive_some(output_.get(), printed_)) output_ = os::Descriptor();
  std::erase(printed_, '\r');  // Windows ends lines with it.
  last_words_.append(printed_, before);
  last_words_.erase(0, last_words_.size() - std::min(last_words_.size(), last_words_kept));
  while (!printed_.empty()) {
    const std::size_t end = std::min({printed_.find('\n'), printed_.size(), longest_line});
    if (end == printed_.size() && !to_the_end) break;
    if (end > 0) log_(LogLevel::info, concat(name_, " printed: ", printed_.substr(0, end)));
    printed_.erase(0, end + (end < printed_.size() && printed_[end] == '\n'));
  }
}

void WorkerLink::give_up(Outcome outcome, const std::string& message, int code) {
  kill();
  log_output(true);
  last_words_.erase(last_words_.find_last_not_of(" \n") + 1);
  throw Failure{outcome, last_words_.empty() ? message : message + "; it printed: " + last_words_,
                code};
}

void WorkerLink::kill() noexcept {
  killed_ = true;
  process_->kill();
}

}  // namespace locum::detail
