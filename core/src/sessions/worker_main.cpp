// locum-worker: hosts one plugin instance for one runtime, so that a driver can harm nothing else.
#include <cstdio>

#include "locum/text.hpp"
#include "platform/channel.hpp"
#include "platform/paths.hpp"
#include "platform/process.hpp"
#include "sessions/local_session.hpp"
#include "sessions/plugin_file.hpp"
#include "sessions/wire.hpp"

namespace locum::detail {
namespace {

using wire::Kind;
using wire::Reader;
using wire::StepKind;
using wire::Writer;

constexpr std::chrono::milliseconds for_ever{-1};
constexpr std::chrono::microseconds awake_for_a_request{500};

class Worker final : public Monitor {
 public:
  Worker() : memory_(os::inherited_descriptors().memory, sizeof(wire::Ring)) {}

  bool cancelled() const noexcept override { return ring().cancel; }
  void progress(double fraction) noexcept override {
    ring().fraction = fraction;
    ++ring().heartbeat;
  }

  void ran_as(std::string_view variant) override { send(Writer(Kind::ran_as).put(variant)); }

  /// Serves requests until the host goes away.
  void serve() {
    std::string received;
    do {
      while (auto request = wire::take_frame(received)) handle(*request);
      std::array interest{os::Interest{socket_}};
      os::wait_for(interest, for_ever, awake_for_a_request);
    } while (os::receive_some(socket_, received));
  }

 private:
  wire::Ring& ring() const { return *static_cast<wire::Ring*>(memory_.data()); }

  void handle(Reader& request) {
    const auto kind = request.get<Kind>();
    if (kind == Kind::release) return release(request);
    Writer reply(Kind::reply);
    try {
      reply.put(Outcome::ok);
      if (kind == Kind::open) open(request, reply);
      if (kind == Kind::variants) list_variants(request, reply);
      if (kind == Kind::batch) run_batch(request);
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
    const auto log = [this](LogLevel level, std::string_view message) {
      send(Writer(Kind::log).put(level, message));
    };
    session_.emplace(plugin, HostServices{os::to_path(request.text()), request.get<int>(), log},
                     LocalSession::Place::worker);
    reply.put(session_->why_no_devices());
    for (const ListedDevice& device : session_->devices()) reply.put(device);
  }

  void list_variants(Reader& request, Writer& reply) {
    const int device = request.get<int>();
    const std::string kernel = request.text();
    const std::string program = request.text();
    for (const auto& variant : session_->variants(device, kernel.c_str(), program.c_str(), *this)) {
      reply.put(variant);
    }
  }

  void run_batch(Reader& request) {
    const int device = request.get<int>();
    // The host sends a task's batches without waiting, so those after a failure must not run.
    if (const bool first = request.flag(); !first && !task_healthy_) {
      throw Failure{Outcome::cancelled, "an earlier step failed"};
    }
    task_healthy_ = false;
    while (request.more()) {
      run_step(device, request);
      ++ring().heartbeat;
    }
    task_healthy_ = true;
  }

  void run_step(int device, Reader& request) {
    const auto execute = [&](const Step& step) { session_->execute(device, {&step, 1}, *this); };
    const auto kind = request.get<StepKind>();
    if (kind == StepKind::run) {
      const std::array texts{request.text(), request.text(), request.text(), request.text()};
      const auto& [variant, kernel, program, params] = texts;
      const bool unproved = request.flag();
      std::vector<BoundOperand> operands;
      for (auto n = request.get<std::size_t>(); n > 0; --n) operands.push_back(request.operand());
      return execute(step::Run{variant.c_str(), kernel.c_str(), program.c_str(),
                               std::as_bytes(std::span(params)), operands, unproved});
    }
    const auto buffer = request.get<BufferId>();
    const auto number = request.get<std::int64_t>();
    if (kind == StepKind::allocate) return execute(step::Allocate{buffer, number});
    std::byte* place = ring().data + request.get<std::size_t>();
    const std::span data(place, request.get<std::size_t>());
    execute(kind == StepKind::write ? Step(step::Write{buffer, number, data})
                                    : Step(step::Read{buffer, number, data}));
  }

  void release(Reader& request) {
    while (request.more()) session_->release(request.get<BufferId>());
    session_->tidy();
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

  int socket_ = os::inherited_descriptors().socket;
  os::SharedMemory memory_;
  std::mutex sending_;
  std::optional<LocalSession> session_;
  bool task_healthy_ = true;
};

}  // namespace
}  // namespace locum::detail

int main() {
  using namespace locum;
  try {
    detail::Worker worker;
    os::become_dependent_child();
    worker.serve();
    os::end_dependent_child();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "locum-worker, which only liblocum should start: %s\n", error.what());
  } catch (const detail::Failure& failure) {
    std::fprintf(stderr, "locum-worker: %s\n", failure.message.c_str());
  }
  return 1;
}
