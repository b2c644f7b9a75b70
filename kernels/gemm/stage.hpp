// The stage that runs a product.
#pragma once

#include <array>
#include <vector>

#include "gemm/product.hpp"
#include "locum/kernel.hpp"

namespace locum::matmul {

const Program& program_for(DType type);

/// Halves a product until a piece fits the device, and keeps the other halves for later.
class ProductStage : public Stage {
 public:
  explicit ProductStage(const Product& product);

  const Program& program() const override { return program_for(product_.c.dtype()); }
  bool done() const override { return done_; }
  Work remaining() const override;
  void cut(const Work& limit, Task& task) override;
  Fault spot_check(const Task& task, const Sample& sample) const override;
  void advance() override;

 private:
  enum Axis { batch, rows, columns, depth };
  /// Some of the product's terms. One that starts past depth 0 adds to what is in C.
  struct Box {
    std::array<std::int64_t, 4> first{};
    std::array<std::int64_t, 4> count{};
  };

  Work work_of(const Box& box) const;
  Axis axis_to_halve() const;
  void halve(Axis axis);
  Product next_piece() const;

  Product product_;
  Buffer a_;
  Buffer b_;
  Box next_;
  std::vector<Box> later_;  // The last comes first, so that an element's terms are added in order.
  bool halved_ = false;
  bool done_ = false;
};

}  // namespace locum::matmul
