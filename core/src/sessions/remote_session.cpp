// Packs steps and their data into batches for the worker.
#include "sessions/remote_session.hpp"

#include "locum/thread_team.hpp"
#include "platform/paths.hpp"
#include "platform/processor.hpp"

namespace locum::detail {
namespace {

using wire::Kind;
using wire::Ring;
using wire::StepKind;

/// Packs steps into batches, a slot of the ring each, and keeps several in flight. So copying on
/// the host overlaps the worker's transfers, and a small task is one message.
class Pipeline {
 public:
  Pipeline(WorkerLink& link, int threads, int cores, int device, Monitor& monitor)
      : link_(link), team_(threads, cores), device_(device), monitor_(monitor) {
    open_batch();
  }

  void add(const step::Allocate& step) { batch_->put(StepKind::allocate, step.buffer, step.bytes); }

  void add(const step::Write& step) {
    for (std::size_t done = 0; done < step.data.size() && !failure_;) {
      const auto piece = reserve(StepKind::write, step, done);
      team_.copy(step.data.data() + done, piece.data(), std::ssize(piece));
      done += piece.size();
    }
  }

  void add(const step::Read& step) {
    for (std::size_t done = 0; done < step.data.size() && !failure_;) {
      const auto piece = reserve(StepKind::read, step, done);
      deliveries_[sent_ % Ring::slot_count].push_back({piece, step.data.data() + done});
      done += piece.size();
    }
  }

  void add(const step::Run& step) {
    const std::string_view params(reinterpret_cast<const char*>(step.params.data()),
                                  step.params.size());
    batch_->put(StepKind::run, step.variant, step.kernel, step.program, params, step.unproved,
                step.operands.size());
    for (const BoundOperand& operand : step.operands) batch_->put(operand);
  }

  /// Waits for every reply, so that the link is in step again, and throws the first failure.
  void finish() {
    if (!failure_) send_batch();
    while (answered_ < sent_) await_oldest();
    if (failure_) throw Failure(*failure_);
  }

 private:
  struct Delivery {
    std::span<const std::byte> from;
    std::byte* to;
  };

  /// Adds as much of a transfer as fits one slot, and returns its place there.
  template <class Transfer>
  std::span<std::byte> reserve(StepKind kind, const Transfer& step, std::size_t done) {
    if (used_ >= Ring::slot_bytes) {
      send_batch();
      if (sent_ - answered_ == Ring::slot_count) await_oldest();
      open_batch();
    }
    const std::size_t position = sent_ % Ring::slot_count * Ring::slot_bytes + used_;
    const std::size_t size = std::min(step.data.size() - done, Ring::slot_bytes - used_);
    used_ += (size + 63) / 64 * 64;
    batch_->put(kind, step.buffer, step.offset + static_cast<std::int64_t>(done), position, size);
    return {link_.ring().data + position, size};
  }

  void open_batch() {
    batch_.emplace(Kind::batch).put(device_, sent_ == 0);
    used_ = 0;
  }

  void send_batch() {
    link_.send(*batch_);
    ++sent_;
  }

  void await_oldest() {
    wire::Reader reply = link_.await_reply(monitor_);
    auto& deliveries = deliveries_[answered_++ % Ring::slot_count];
    try {
      reply.throw_if_failed();
      for (const auto& [from, to] : deliveries) team_.copy(from.data(), to, std::ssize(from));
    } catch (const Failure& failure) {
      if (!failure_) failure_ = failure;
    }
    deliveries.clear();
  }

  WorkerLink& link_;
  ThreadTeam team_;
  int device_;
  Monitor& monitor_;
  std::optional<wire::Writer> batch_;
  std::size_t used_ = 0;
  std::size_t sent_ = 0;
  std::size_t answered_ = 0;
  std::array<std::vector<Delivery>, Ring::slot_count> deliveries_;
  std::optional<Failure> failure_;
};

}  // namespace

RemoteSession::RemoteSession(const WorkerPlan& plan, const std::filesystem::path& plugin,
                             const HostServices& services, Monitor& monitor)
    : link_(plan, services.log), threads_(services.threads), cores_(os::usable_cores()) {
  wire::Writer request(Kind::open);
  request.put(wire::protocol, os::to_text(plugin), os::to_text(services.cache_folder),
              services.threads);
  link_.begin();
  wire::Reader reply = ask(request, monitor);
  why_no_devices_ = reply.text();
  while (reply.more()) devices_.push_back(reply.device());
}

/// Runs one exchange, and ends the session if that leaves the worker dead or out of step.
template <class Function>
void RemoteSession::in_step(const Function& function) {
  link_.begin();
  try {
    function();
  } catch (const Failure& failure) {
    if (link_.killed() && !failure.loses_device()) end();
    throw;
  } catch (...) {
    end();
    throw;
  }
}

wire::Reader RemoteSession::ask(wire::Writer& request, Monitor& monitor) {
  link_.send(request);
  wire::Reader reply = link_.await_reply(monitor);
  reply.throw_if_failed();
  return reply;
}

std::vector<ListedVariant> RemoteSession::list_variants(int device, const char* kernel,
                                                        const char* program, Monitor& monitor) {
  std::vector<ListedVariant> variants;
  in_step([&] {
    wire::Writer request(Kind::variants);
    wire::Reader reply = ask(request.put(device, kernel, program), monitor);
    while (reply.more()) variants.push_back(reply.variant());
  });
  return variants;
}

void RemoteSession::run_steps(int device, std::span<const Step> steps, Monitor& monitor) {
  monitor.throw_if_cancelled();  // Or else a quick worker might answer first.
  in_step([&] {
    Pipeline pipeline(link_, threads_, cores_, device, monitor);
    for (const Step& step : steps) std::visit([&](const auto& one) { pipeline.add(one); }, step);
    pipeline.finish();
  });
}

void RemoteSession::free_buffers(std::span<const BufferId> buffers) noexcept {
  try {
    wire::Writer request(Kind::release);
    for (const BufferId buffer : buffers) request.put(buffer);
    link_.send(request);
  } catch (const std::bad_alloc&) {  // The buffers then last as long as the worker.
  }
}

void RemoteSession::end() noexcept {
  Session::end();
  link_.kill();
}

}  // namespace locum::detail
