// The stage that runs a product.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>

#include "gemm/product.hpp"
#include "internal/tickets.hpp"

namespace locum::matmul {

const Program& program_for(DType type);

/// Halves a product until a piece fits the device, and keeps the other halves for later.
class ProductStage : public detail::TicketStage {
 public:
  explicit ProductStage(const Product& product);

  const Program& program() const override { return program_for(product_.c.dtype()); }
  bool done() const override { return boxes_.empty(); }
  Work remaining() const override;
  std::unique_ptr<detail::Ticket> take(const Work& limit) override;
  Fault check_ticket(const detail::Ticket& ticket, const Sample& sample,
                     detail::ThreadTeam& team) const override;
  void finish(detail::Ticket& ticket) override { boxes_.erase(box_of(ticket)); }
  void hand_back(detail::Ticket& ticket) override { box_of(ticket)->out = false; }

 private:
  enum Axis { batch, rows, columns, depth };
  /// Some of the product's terms. One that starts past depth 0 adds to what is in C.
  struct Box {
    std::array<std::int64_t, 4> first{};
    std::array<std::int64_t, 4> count{};
    bool out = false;

    /// Whether `other` has earlier terms of some of its elements.
    bool follows(const Box& other) const;
    Axis axis_to_halve() const;
    /// Keeps the first half, and returns the second.
    Box halve(Axis axis);
  };
  struct BoxTicket : detail::Ticket {
    Box box;
  };
  using Boxes = boost::container::small_vector<Box, 1>;

  Work work_of(const Box& box) const;
  Product piece_of(const Box& box) const;
  void describe(const Box& box, Task& task) const;
  Boxes::iterator box_of(const detail::Ticket& ticket);

  Product product_;
  Buffer a_;
  Buffer b_;
  Boxes boxes_;  ///< The unfinished ones. The last comes first.
  Box whole_;
};

}  // namespace locum::matmul
