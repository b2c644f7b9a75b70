// locum-worker: hosts one plugin instance for one runtime, so that a driver can harm nothing else.
#include <cstdio>
#include <thread>

#include "locum/text.hpp"
#include "platform/channel.hpp"
#include "platform/paths.hpp"
#include "platform/process.hpp"
#include "sessions/backlog.hpp"
#include "sessions/plugin_file.hpp"

namespace locum::detail {
namespace {

using wire::Kind;
using wire::Reader;
using wire::Writer;

constexpr std::chrono::milliseconds for_ever{-1};
constexpr std::chrono::microseconds awake_for_a_request{500};

/// What a worker's channels share.
struct Worker {
  os::SharedMemory memory{os::inherited_descriptors().memory, sizeof(wire::Shared)};
  wire::Shared& shared = *static_cast<wire::Shared*>(memory.data());
  std::optional<LocalSession> session;
  std::timed_mutex launching;
};

/// Serves one socket, on a thread of its own.
class Channel final : public Monitor {
 public:
  Channel(Worker& worker, int index)
      : worker_(worker),
        signals_(worker.shared.signals[index]),
        socket_(os::inherited_descriptors().sockets.at(index)) {}

  bool cancelled() const noexcept override { return signals_.cancel; }
  void progress(double fraction) noexcept override {
    signals_.fraction = fraction;
    ++signals_.heartbeat;
  }
  void ran_as(std::string_view variant) override {
    if (backlog_ && backlog_->is_running_a_task()) return backlog_->note_variant(variant);
    send(Writer(Kind::ran_as).put(variant));
  }

  /// Serves requests until the host goes away.
  [[noreturn]] void serve() {
    serving_ = this;
    for (std::string received;;) {
      while (auto request = wire::take_frame(received)) handle(*request);
      std::array interest{os::Interest{socket_}};
      if (backlog_) os::wait_for(interest, {});
      if (backlog_ && !interest[0].ready) backlog_->end_batch();
      if (!interest[0].ready) os::wait_for(interest, for_ever, awake_for_a_request);
      if (!os::receive_some(socket_, received)) os::end_dependent_child();
    }
  }

 private:
  void handle(Reader& request) {
    const auto kind = request.get<Kind>();
    if (kind == Kind::queued && !backlog_) backlog_.emplace(*worker_.session, *this);
    if (kind == Kind::queued) return backlog_->run(request);
    if (kind == Kind::release) return release(request);
    Writer reply(Kind::reply);
    try {
      reply.put(Outcome::ok);
      if (kind == Kind::open) open(request, reply);
      if (kind == Kind::variants) list_variants(request, reply);
      if (kind == Kind::batch) reply.put(run_batch(request));
      if (kind == Kind::finish && backlog_) backlog_->finish(reply);
    } catch (const Failure& failure) {
      reply = Writer(Kind::reply).put(failure);
    } catch (const std::bad_alloc&) {
      reply = Writer(Kind::reply).put(Failure{Outcome::out_of_memory, "out of host memory"});
    }
    send(reply);
  }

  void open(Reader& request, Writer& reply) {
    if (const std::string theirs = request.text(); theirs != wire::protocol) {
      throw Failure{Outcome::unsupported,
                    concat("the worker is for ", wire::protocol, ", not ", theirs)};
    }
    const locum_plugin plugin = load_plugin(os::to_path(request.text()));
    // The host reads a channel only while it waits there.
    const auto log = [this](LogLevel level, std::string_view message) {
      (serving_ != nullptr ? serving_ : this)->send(Writer(Kind::log).put(level, message));
    };
    const HostServices services{os::to_path(request.text()), request.get<int>(), log,
                                worker_.shared.transfer_memory()};
    const auto& devices =
        worker_.session.emplace(plugin, services, LocalSession::Place::worker).devices();
    const bool overlaps = std::ranges::all_of(devices, &ListedDevice::overlaps);
    reply.put(overlaps && !devices.empty() ? open_other_channels() : 1);
    reply.put(worker_.session->why_no_devices());
    for (const ListedDevice& device : devices) reply.put(device);
  }

  /// Returns how many channels are served.
  int open_other_channels() {
    int count = 1;
    try {
      for (; count < wire::channel_count; ++count) {
        std::thread([&worker = worker_, count] { Channel(worker, count).serve(); }).detach();
      }
    } catch (const std::system_error&) {  // Those that did start will do.
    }
    return count;
  }

  void list_variants(Reader& request, Writer& reply) {
    const int device = request.get<int>();
    const std::string kernel = request.text();
    const std::string program = request.text();
    for (const auto& variant :
         worker_.session->variants(device, kernel.c_str(), program.c_str(), *this)) {
      reply.put(variant);
    }
  }

  /// Returns the seconds spent waiting for another channel's launch.
  double run_batch(Reader& request) {
    const int device = request.get<int>();
    // The host sends a task's batches without waiting, so those after a failure must not run.
    if (const bool first = request.flag(); !first && !task_healthy_) {
      throw Failure{Outcome::cancelled, "an earlier step failed"};
    }
    task_healthy_ = false;
    double waited = 0;
    for (wire::StepMemory memory; request.more(); ++signals_.heartbeat) {
      const Step step = request.step(memory, &worker_.shared);
      std::unique_lock turn(worker_.launching, std::defer_lock);
      if (std::holds_alternative<step::Run>(step)) waited += await(turn);
      worker_.session->execute(device, {&step, 1}, *this);
    }
    task_healthy_ = true;
    return waited;
  }

  /// If the launch ahead hangs, its own channel falls silent, and this one need not.
  double await(std::unique_lock<std::timed_mutex>& turn) {
    if (turn.try_lock()) return 0;
    const auto start = Clock::now();
    // The system clock, because ThreadSanitizer does not see waits on the steady one.
    while (!turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(10))) {
      ++signals_.heartbeat;
      throw_if_cancelled();
    }
    return seconds_since(start);
  }

  void release(Reader& request) {
    if (backlog_) backlog_->end_batch();
    while (request.more()) worker_.session->release(request.get<BufferId>());
    worker_.session->tidy();
  }

  void send(Writer& message) {
    const std::lock_guard lock(sending_);  // A plugin may log from any thread.
    for (std::string_view rest = message.frame();;) {
      const std::ptrdiff_t sent = os::send_some(socket_, rest);
      if (sent < 0) os::end_dependent_child();
      rest.remove_prefix(static_cast<std::size_t>(sent));
      if (rest.empty()) return;
      std::array interest{os::Interest{socket_, true}};
      os::wait_for(interest, for_ever);
    }
  }

  static inline thread_local Channel* serving_ = nullptr;

  Worker& worker_;
  wire::Signals& signals_;
  int socket_;
  std::mutex sending_;
  bool task_healthy_ = true;
  std::optional<Backlog> backlog_;
};

}  // namespace
}  // namespace locum::detail

int main() {
  using namespace locum;
  try {
    detail::Worker worker;
    os::become_dependent_child();
    detail::Channel(worker, 0).serve();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "locum-worker, which only liblocum should start: %s\n", error.what());
  } catch (const detail::Failure& failure) {
    std::fprintf(stderr, "locum-worker: %s\n", failure.message.c_str());
  }
  return 1;
}
