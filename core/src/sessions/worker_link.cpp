// Exchanges frames with a worker, and notices when it crashes or hangs.
#include "sessions/worker_link.hpp"

#include <utility>

#include "locum/text.hpp"

namespace locum::detail {
namespace {

constexpr std::chrono::microseconds awake_for_a_reply{2500};
// Long enough for a healthy launch to end, and short enough to kill and reap within a second.
constexpr double cancel_grace_seconds = 0.5;

}  // namespace

void WorkerLink::begin() {
  signals().cancel = false;
  signals().fraction = 0;
  cancelled_at_.reset();
  worker_.forget_last_words();
}

void WorkerLink::send(wire::Writer& message) {
  unsent_ += message.frame();
  const std::ptrdiff_t sent = os::send_some(socket_, unsent_);
  // If the worker is gone, the wait for its reply says how.
  unsent_.erase(0, sent < 0 ? std::string::npos : static_cast<std::size_t>(sent));
}

void WorkerLink::ask(wire::Writer& request) {
  send(request);
  ++owed_;
}

wire::Reader WorkerLink::await_reply(Monitor& monitor, bool left) {
  const auto start = Clock::now();
  // What came while nobody was waiting must be read before the silence is judged.
  bool connected = !was_left_ || exchange();
  if (!std::exchange(was_left_, false)) last_sign_of_life_ = start;
  awake_until_ = start + awake_for_a_reply;
  for (;; connected = exchange()) {
    if (auto reply = next_reply(monitor)) return std::move(*reply);
    // Ctrl-C may have reached the worker too, and nobody is blamed for that.
    if (!connected && !left && monitor.cancelled()) give_up({Outcome::cancelled, "cancelled"});
    if (!connected) give_up(worker_.fate());
    check_liveness(monitor, left);
  }
}

std::optional<wire::Reader> WorkerLink::next_reply(Monitor& monitor) {
  while (auto frame = wire::take_frame(received_)) {
    const auto kind = frame->get<wire::Kind>();
    if (kind == wire::Kind::reply && owed_ > 0) {
      --owed_;
      return frame;
    }
    if (kind == wire::Kind::ran_as) {
      monitor.ran_as(frame->text());
      continue;
    }
    if (kind != wire::Kind::log) give_up(wire::garbled());
    const auto level = std::clamp(frame->get<LogLevel>(), LogLevel::trace, LogLevel::error);
    worker_.log(level, frame->text());
  }
  return std::nullopt;
}

bool WorkerLink::exchange() {
  os::Interest receiving{socket_};
  os::Interest sending{unsent_.empty() ? -1 : socket_, true};
  worker_.wait(receiving, sending,
               std::chrono::duration_cast<std::chrono::microseconds>(awake_until_ - Clock::now()));
  if (sending.ready) {
    const std::ptrdiff_t sent = os::send_some(socket_, unsent_);
    if (sent < 0) return false;
    unsent_.erase(0, static_cast<std::size_t>(sent));
  }
  if (receiving.ready) return os::receive_some(socket_, received_);
  // A copy of the worker's socket may live on in some forked child, so silence proves nothing.
  return worker_.running();
}

void WorkerLink::check_liveness(Monitor& monitor, bool left) {
  if (const std::uint64_t heartbeat = signals().heartbeat; heartbeat != heartbeat_) {
    heartbeat_ = heartbeat;
    monitor.progress(signals().fraction);
    last_sign_of_life_ = Clock::now();
  }
  const bool silent = seconds_since(last_sign_of_life_) > worker_.timeout();
  if (!cancelled_at_ && silent && signals().heartbeat == heartbeat_) {
    give_up(
        {Outcome::timed_out, concat("the worker made no progress for ", worker_.timeout(), " s")});
  }
  if (!cancelled_at_ && monitor.cancelled()) {
    if (!left) signals().cancel = true;
    was_left_ = left || monitor.relieved();
    if (was_left_) throw Failure{Outcome::cancelled, "cancelled"};
    cancelled_at_ = Clock::now();
  }
  if (cancelled_at_ && seconds_since(*cancelled_at_) > cancel_grace_seconds)
    give_up({Outcome::cancelled, "cancelled"});
}

void WorkerLink::give_up(Failure failure) {
  if (!worker_.kill()) throw SessionEnded{};
  failure.killed_worker = true;
  if (const std::string words = worker_.last_words(); !words.empty())
    failure.message += "; it printed: " + words;
  throw failure;
}

}  // namespace locum::detail
