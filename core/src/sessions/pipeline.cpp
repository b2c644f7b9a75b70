// Fills and empties the slots of a channel's ring.
#include "sessions/pipeline.hpp"

namespace locum::detail {

void Pipeline::add(const step::Write& step) {
  for (std::size_t done = 0; done < step.data.size() && !failure_;) {
    const auto piece = reserve(step.data.size() - done);
    add_transfer(wire::StepKind::write, step.buffer, step.offset + std::int64_t(done), piece);
    team_.copy(step.data.data() + done, piece.data(), std::ssize(piece));
    done += piece.size();
  }
}

void Pipeline::add(const step::Read& step) {
  if (shared_.position_of(step.data.data()) < sizeof shared_)
    return add_transfer(wire::StepKind::read, step.buffer, step.offset, step.data);
  for (std::size_t done = 0; done < step.data.size() && !failure_;) {
    const auto piece = reserve(step.data.size() - done);
    add_transfer(wire::StepKind::read, step.buffer, step.offset + std::int64_t(done), piece);
    deliveries_[sent_ % wire::slot_count].push_back({piece, step.data.data() + done});
    done += piece.size();
  }
}

void Pipeline::add_transfer(wire::StepKind kind, BufferId buffer, std::int64_t offset,
                            std::span<const std::byte> data) {
  batch_->put(kind, buffer, offset, shared_.position_of(data.data()), data.size());
}

double Pipeline::finish() {
  if (!failure_) send_batch();
  while (link_.owed() > 0) await_oldest();
  if (failure_) throw Failure(*failure_);
  return waited_;
}

// Gives as many of the bytes as fit in one slot.
std::span<std::byte> Pipeline::reserve(std::size_t bytes) {
  if (used_ >= wire::slot_bytes) {
    send_batch();
    if (link_.owed() == wire::slot_count) await_oldest();
    open_batch();
  }
  const std::span piece(link_.ring() + sent_ % wire::slot_count * wire::slot_bytes + used_,
                        std::min(bytes, wire::slot_bytes - used_));
  used_ += (piece.size() + 63) / 64 * 64;
  return piece;
}

void Pipeline::open_batch() {
  batch_.emplace(wire::Kind::batch).put(device_, sent_ == 0);
  used_ = 0;
}

void Pipeline::send_batch() {
  link_.ask(*batch_);
  ++sent_;
}

void Pipeline::await_oldest() {
  auto& deliveries = deliveries_[(sent_ - link_.owed()) % wire::slot_count];
  wire::Reader reply = link_.await_reply(monitor_);
  try {
    reply.throw_if_failed();
    waited_ += reply.get<double>();
    for (const auto& [from, to] : deliveries) team_.copy(from.data(), to, std::ssize(from));
  } catch (const Failure& failure) {
    if (!failure_) failure_ = failure;
  }
  deliveries.clear();
}

}  // namespace locum::detail
