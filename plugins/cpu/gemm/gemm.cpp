// Unpacks GEMM's task, and shares it among threads: by matrices, by blocks of C, or by depth.
#include "locum/tasks/gemm.h"

#include <cmath>

#include "gemm/multiplier.hpp"
#include "gemm/workspace.hpp"

namespace locum::cpu {
namespace matmul {
namespace {

/// The task's matrices, with all of its memory set aside before the first is written.
template <class R>
class Batch {
 public:
  Batch(const Call& call, Index parts) : call_(call), parts_(parts) {
    const auto params = call.task.params<locum_gemm_params>();
    const auto factor = [](const double* it) { return std::complex<R>(R(it[0]), R(it[1])); };
    const locum_operand& c = call.task.operand(LOCUM_GEMM_C);
    count_ = c.shape[0];
    first_ = {c.shape[1],
              c.shape[2],
              call.task.operand(LOCUM_GEMM_A).shape[2],
              operand<const R>(LOCUM_GEMM_A),
              operand<const R>(LOCUM_GEMM_B),
              operand<R>(LOCUM_GEMM_C),
              {parts, factor(params.alpha), factor(params.beta), R(params.conjugate_a ? -1 : 1),
               R(params.conjugate_b ? -1 : 1)}};
    if (call.task.operand_count() > LOCUM_GEMM_OLD_C) old_c_ = operand<const R>(LOCUM_GEMM_OLD_C);
    const MicroKernels<R>& kernels = micro_kernels<R>(call.target);
    if (Multiplier<R>::prefers_transpose(kernels, first_)) transpose();
    // Each operand must be read, however few the rows or columns.
    cycles_ = static_cast<double>(first_.m * parts + 4) *
              static_cast<double>(first_.n * parts + 2 * kernels.lanes) *
              static_cast<double>(first_.k + 4) / static_cast<double>(2 * kernels.lanes);
  }

  void run() const {
    if (count_ == 0 || first_.m == 0 || first_.n == 0) return;
    if (first_.k == 0) return start_c(first_.scale.beta);
    const Index threads = threads_for(cycles_ * static_cast<double>(count_));
    const Index threads_each = threads_for(cycles_);
    if (count_ >= 4 * threads_each || (count_ > 1 && 2 * threads_each <= threads)) {
      by_matrices(threads);
    } else if (threads_each > 1 && suits_sharing_by_depth(threads_each)) {
      by_depth(threads_each);
    } else {
      by_blocks(threads_each);
    }
  }

 private:
  template <class T>
  Matrix<T> operand(int index) {
    const locum_operand& it = call_.task.operand(index);
    steps_[index] = it.shape[0] > 1 && it.buffer != nullptr ? it.strides[0] * parts_ : 0;
    const auto step = [&](int axis) {
      return (it.shape[axis] > 1 ? it.strides[axis] : 1) * parts_;
    };
    return {static_cast<T*>(it.buffer) + it.offset * parts_, step(1), step(2)};
  }

  void transpose() {
    auto& [m, n, k, a, b, c, scale] = first_;
    std::swap(m, n);
    std::swap(a, b);
    std::swap(steps_[LOCUM_GEMM_A], steps_[LOCUM_GEMM_B]);
    std::swap(scale.sign_a, scale.sign_b);
    a = a.transposed();
    b = b.transposed();
    c = c.transposed();
    old_c_ = old_c_.transposed();
  }

  Product<R> product(Index index) const {
    Product<R> it = first_;
    it.a.data += index * steps_[LOCUM_GEMM_A];
    it.b.data += index * steps_[LOCUM_GEMM_B];
    it.c.data += index * steps_[LOCUM_GEMM_C];
    return it;
  }

  /// A thread must have enough to do to repay waking it, and all that were woken before it.
  Index threads_for(double cycles) const {
    const double repaid = std::min(cycles / 40'000, std::sqrt(cycles / 5'000));
    return static_cast<Index>(std::clamp<double>(repaid, 1, call_.pool.threads()));
  }

  /// A small C has too few blocks to go round. And where the time goes on reading B, whole rows of
  /// it stream better than pieces. Each share's sums must then be added, on one thread.
  bool suits_sharing_by_depth(Index threads) const {
    const Index side = std::max(first_.m, first_.n) * parts_;
    if (side <= 256) return first_.k >= 8 * side * threads;
    const Index lines = first_.m * parts_;
    return lines <= 4 && first_.b.column == parts_ && first_.k >= 100 * lines * threads * threads;
  }

  /// C = factor * old C.
  void start_c(std::complex<R> factor) const {
    if (old_c_.data == nullptr && factor == R(1)) return;
    const Index rows = count_ * first_.m;
    const Index run = divide_up(Index{1} << 16, first_.n);
    call_.pool.for_each(divide_up(rows, run), call_.control, [&](Index item) {
      for (Index row = item * run; row < std::min(rows, (item + 1) * run); ++row) {
        start_row(row / first_.m, row % first_.m, factor);
      }
    });
  }

  void start_row(Index index, Index i, std::complex<R> factor) const {
    const Matrix<R> c = product(index).c;
    Matrix<const R> old{c.data, c.row, c.column};
    if (old_c_.data != nullptr) {
      old = {old_c_.data + index * steps_[LOCUM_GEMM_OLD_C], old_c_.row, old_c_.column};
    }
    for (Index j = 0; j < first_.n; ++j) {
      const R* from = old.at(i, j);
      const auto value = factor == R(0) ? R(0) : Scale<R>::times(factor, from[0], from[parts_ - 1]);
      c.at(i, j)[parts_ - 1] = value.imag();
      c.at(i, j)[0] = value.real();
    }
  }

  void by_blocks(Index threads) const {
    const Multiplier<R> multiplier(call_, first_, threads);
    const Workspace workspace(multiplier.room() * sizeof(R));
    start_c(1);
    for (Index index = 0; index < count_; ++index) {
      multiplier.run(product(index), static_cast<R*>(workspace.data()));
    }
  }

  void by_matrices(Index threads) const {
    const Multiplier<R> multiplier(call_, first_, 1);
    const Workspace workspace(threads * multiplier.room() * sizeof(R));
    start_c(1);
    const auto run = static_cast<Index>(1 + 50'000 / (cycles_ + 100));
    share_out(call_, divide_up(count_, run), threads, [&](Index item, Index worker) {
      R* room = static_cast<R*>(workspace.data()) + worker * multiplier.room();
      for (Index index = item * run; index < std::min(count_, (item + 1) * run); ++index) {
        multiplier.run(product(index), room);
      }
    });
  }

  void by_depth(Index threads) const {
    Product<R> like = first_;
    like.k = divide_up(first_.k, threads);
    like.c = {nullptr, like.n * parts_, parts_};
    like.scale.beta = 0;
    const Multiplier<R> multiplier(call_, like, 1);
    const Index shares = divide_up(first_.k, like.k);
    const Index each = multiplier.room() + round_up(like.m * like.c.row, 16);
    const Workspace workspace(shares * each * sizeof(R));
    const auto room = [&](Index share) { return static_cast<R*>(workspace.data()) + share * each; };
    const auto sums = [&](Index share) {
      return Matrix<R>{room(share) + multiplier.room(), like.c.row, parts_};
    };
    start_c(first_.scale.beta);
    for (Index index = 0; index < count_; ++index) {
      const Product<R> whole = product(index);
      call_.pool.for_each(shares, call_.control, [&](Index share) {
        const Index p = share * like.k;
        multiplier.run({like.m, like.n, std::min(like.k, whole.k - p), whole.a.from(0, p),
                        whole.b.from(p, 0), sums(share), like.scale},
                       room(share));
      });
      for (Index share = 0; share < shares; ++share) add(sums(share), whole.c);
    }
  }

  void add(const Matrix<R>& from, const Matrix<R>& to) const {
    for (Index i = 0; i < first_.m; ++i) {
      for (Index j = 0; j < first_.n; ++j) {
        to.at(i, j)[0] += from.at(i, j)[0];
        if (parts_ == 2) to.at(i, j)[1] += from.at(i, j)[1];
      }
    }
  }

  const Call& call_;
  Index parts_;
  Index count_ = 0;
  std::array<Index, 4> steps_{};  // From matrix to matrix, for each operand.
  Product<R> first_{};
  Matrix<const R> old_c_{};  // Null if that is C.
  double cycles_ = 0;        // About what one matrix takes on one thread.
};

void run(const Call& call) {
  const std::int32_t type = call.task.operand(LOCUM_GEMM_C).dtype;
  const Index parts = type == LOCUM_C64 || type == LOCUM_C128 ? 2 : 1;
  if (type == LOCUM_F32 || type == LOCUM_C64) return Batch<float>(call, parts).run();
  Batch<double>(call, parts).run();
}

std::uint32_t flags(std::string_view program) {
  if (program != "f32" && program != "f64" && program != "c64" && program != "c128") {
    unknown_program(program);
  }
  return LOCUM_VARIANT_IN_PLACE;
}

}  // namespace
}  // namespace matmul

const Kernel gemm{LOCUM_GEMM_KERNEL, matmul::flags, matmul::run};

}  // namespace locum::cpu
