// Gives a worker tasks to wait for, and tasks to queue.
#include "sessions/remote_session.hpp"

#include "platform/paths.hpp"
#include "platform/processor.hpp"
#include "sessions/pipeline.hpp"

namespace locum::detail {
namespace {

/// Another device has done their tasks, so only a loss still matters.
void discard_replies(WorkerLink& link, Monitor& monitor) {
  while (link.owed() > 0) {
    wire::Reader reply = link.await_reply(monitor, true);
    try {
      reply.throw_if_failed();
    } catch (const Failure& failure) {
      if (failure.loses_device()) throw;
    }
  }
}

}  // namespace

RemoteSession::RemoteSession(const WorkerPlan& plan, const std::filesystem::path& plugin,
                             const HostServices& services, Monitor& monitor)
    : worker_(plan, services.log),
      links_{{{worker_, 0}, {worker_, 1}, {worker_, 2}}},
      threads_(services.threads),
      cores_(os::usable_cores()) {
  wire::Writer request(wire::Kind::open);
  request.put(wire::protocol, os::to_text(plugin), os::to_text(services.cache_folder),
              services.threads);
  links_[0].begin();
  wire::Reader reply = ask(request, monitor);
  turns_.set_channels(std::clamp(reply.get<int>(), 1, wire::channel_count));
  landings_.set_channels(turns_.channels());
  why_no_devices_ = reply.text();
  while (reply.more()) devices_.push_back(reply.device());
}

Session::Landing RemoteSession::lease_landing() {
  Turns::Turn lease = landings_.try_take();
  if (!lease) return {};
  const std::span memory(worker_.shared().landings[Turns::channel_of(lease)]);
  return {memory, std::move(lease)};
}

/// Runs one exchange, and ends the session if that may leave the worker out of step.
template <class Function>
void RemoteSession::in_step(WorkerLink& link, const Function& function) {
  try {
    function();
  } catch (const Failure& failure) {
    if (link.owed() > 0 && !failure.killed_worker) unanswered_ = true;
    throw;
  } catch (const SessionEnded&) {
    throw;
  } catch (...) {
    end();
    throw;
  }
}

wire::Reader RemoteSession::ask(wire::Writer& request, Monitor& monitor) {
  links_[0].ask(request);
  wire::Reader reply = links_[0].await_reply(monitor);
  reply.throw_if_failed();
  return reply;
}

std::vector<ListedVariant> RemoteSession::list_variants(int device, const char* kernel,
                                                        const char* program, Monitor& monitor) {
  std::vector<ListedVariant> variants;
  in_step(links_[0], [&] {
    links_[0].begin();
    wire::Writer request(wire::Kind::variants);
    wire::Reader reply = ask(request.put(device, kernel, program), monitor);
    while (reply.more()) variants.push_back(reply.variant());
  });
  return variants;
}

double RemoteSession::run_steps(int channel, int device, std::span<const Step> steps,
                                Monitor& monitor, ThreadTeam* team) {
  monitor.throw_if_cancelled();  // Or else a quick worker might answer first.
  WorkerLink& link = links_.at(channel);
  ThreadTeam own_team(threads_, cores_);
  double waited = 0;
  in_step(link, [&] {
    link.begin();
    Pipeline pipeline(link, worker_.shared(), device, team != nullptr ? *team : own_team, monitor);
    for (const Step& step : steps) std::visit([&](const auto& one) { pipeline.add(one); }, step);
    waited = pipeline.finish();
  });
  return waited;
}

// What is written travels in the message itself.
bool RemoteSession::can_queue(std::span<const Step> steps) const {
  constexpr std::size_t most_bytes = (1 << 16) + 16;
  std::size_t bytes = 0;
  for (const Step& step : steps) {
    if (std::holds_alternative<step::Read>(step)) return false;
    if (const auto* write = std::get_if<step::Write>(&step)) bytes += write->data.size();
  }
  return bytes <= most_bytes;
}

bool RemoteSession::backlog_is_full() const {
  constexpr std::size_t longest = 256;
  return queued_.size() >= longest;
}

std::shared_ptr<const QueuedTask> RemoteSession::queue_steps(int device,
                                                             std::span<const Step> steps,
                                                             double operations) {
  wire::Writer message(wire::Kind::queued);
  message.put(device, operations);
  for (const Step& step : steps) {
    if (const auto* allocate = std::get_if<step::Allocate>(&step)) message.put(*allocate);
    if (const auto* write = std::get_if<step::Write>(&step)) message.put(*write);
    if (const auto* run = std::get_if<step::Run>(&step)) message.put(*run);
  }
  in_step(links_[0], [&] {
    if (queued_.empty()) links_[0].begin();
    queued_.push_back(std::make_shared<QueuedTask>());
    backlog_ = true;
    links_[0].send(message);
  });
  return queued_.back();
}

void RemoteSession::settle(Monitor& monitor) {
  if (backlog_) in_step(links_[0], [&] { finish_backlog(monitor); });
  for (WorkerLink& link : links_) in_step(link, [&] { discard_replies(link, monitor); });
  unanswered_ = false;
}

void RemoteSession::finish_backlog(Monitor& monitor) {
  WorkerLink& link = links_[0];
  wire::Writer request(wire::Kind::finish);
  if (link.owed() == 0) link.ask(request);
  std::optional<Failure> failure;
  try {
    wire::Reader reply = link.await_reply(monitor, true);
    reply.throw_if_failed();
    while (reply.more()) {
      const auto index = reply.get<std::size_t>();
      if (index >= queued_.size()) throw wire::garbled();
      queued_[index]->ran_as = reply.text();
    }
  } catch (const Failure& thrown) {
    if (thrown.outcome == Outcome::cancelled) throw;
    failure = thrown;
  }
  for (const auto& task : queued_) {
    task->failure = failure;
    task->settled = true;
  }
  queued_.clear();
  if (failure) throw Failure(*failure);
  backlog_ = false;
}

void RemoteSession::free_buffers(int channel, std::span<const BufferId> buffers) noexcept {
  try {
    wire::Writer request(wire::Kind::release);
    for (const BufferId buffer : buffers) request.put(buffer);
    links_[channel].send(request);
  } catch (const std::bad_alloc&) {  // The buffers then last as long as the worker.
  }
}

void RemoteSession::end() noexcept {
  Session::end();
  worker_.kill();
}

}  // namespace locum::detail
