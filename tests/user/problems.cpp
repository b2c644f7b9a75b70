// Random arguments for the example kernels, and their answers in plain C++.
#include "problems.hpp"

#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace locum::test {
namespace {

using Doubles = std::vector<double>;

template <class T>
Array zeros(const Dims& shape) {
  Array array(dtype_of<T>, shape);
  std::ranges::fill(array.values<T>(), T());
  return array;
}

/// From `low` up to but not including `high`.
template <class T>
Array uniform(const Dims& shape, double low, double high, unsigned seed) {
  Array array(dtype_of<T>, shape);
  std::mt19937 random(seed);
  for (T& value : array.values<T>()) {
    value = static_cast<T>(low + (high - low) * 0x1p-32 * static_cast<double>(random()));
  }
  return array;
}

template <class... Operands>
Problem problem_of(const LaunchOptions& options, std::size_t output, double tolerance,
                   Operands&&... operands) {
  Problem problem{options, {}, output, tolerance};
  (problem.operands.emplace_back(std::forward<Operands>(operands)), ...);
  return problem;
}

template <class T>
const T* data_of(const Problem& problem, std::size_t index) {
  return problem.array(index).values<T>().data();
}

/// Gives the problem an answer whose element `i` is `element(problem, i)`.
Problem answered(Problem problem, const std::function<double(const Problem&, int)>& element) {
  problem.answer = [element](const Problem& whole) {
    Doubles all;
    for (int i = 0; i < whole.array(whole.output).size(); ++i) all.push_back(element(whole, i));
    return all;
  };
  return problem;
}

int pick(Scale scale, int small, int large) { return scale == Scale::small ? small : large; }

Doubles byte_counts(const Problem& problem) {
  Doubles counts(256);
  for (const std::uint8_t byte : problem.array(0).values<std::uint8_t>()) ++counts[byte];
  return counts;
}

}  // namespace

Problem tree_sum_problem(std::int32_t count, std::int32_t group, unsigned seed) {
  const int groups = (count + group - 1) / group;
  return answered(problem_of({{std::int64_t{groups} * group}, {group}}, 1, 1e-5,
                             uniform<float>({count}, 0, 1, seed), zeros<float>({groups}),
                             Local{.per_item = 1}, count),
                  [=](const Problem& p, int i) {
                    const auto* x = data_of<float>(p, 0);
                    const int first = i * group;
                    return std::accumulate(x + first, x + std::min(first + group, count), 0.0);
                  });
}

Problem problems::tree_sum(Scale scale, unsigned seed) {
  return tree_sum_problem(pick(scale, 4097, 4'000'037), pick(scale, 64, 256), seed);
}

Problem problems::complex_mix(Scale scale, unsigned seed) {
  const int n = pick(scale, 1009, 1 << 19);
  return answered(problem_of({{n}}, 2, 1e-5, uniform<float>({n, 2}, -2, 2, seed),
                             uniform<float>({n, 2}, 0.5, 2, seed + 1), zeros<float>({n, 2})),
                  [](const Problem& p, int i) {
                    const auto number = [&](std::size_t operand) {
                      const float* parts = data_of<float>(p, operand) + (i & ~1);
                      return std::complex<double>(parts[0], parts[1]);
                    };
                    const auto z = number(0) * number(1) + number(0) / number(1) + exp(number(0));
                    return i % 2 == 0 ? z.real() : z.imag();
                  });
}

Problem problems::tile_ranks(Scale scale, unsigned seed) {
  const int width = pick(scale, 40, 2048);
  const int height = pick(scale, 24, 1024);
  return answered(problem_of({{width, height}, {8, 8}}, 1, 0,
                             uniform<std::int32_t>({height, width}, -99, 99, seed),
                             zeros<std::int32_t>({height, width})),
                  [=](const Problem& p, int i) {
                    const auto* image = data_of<std::int32_t>(p, 0);
                    int rank = 0;
                    for (int k = 0; k < 8; ++k) {
                      rank += image[i - i % 8 + k] < image[i];
                      rank += image[i + (k - i / width % 8) * width] < image[i];
                    }
                    return rank;
                  });
}

Problem problems::tiled_gemm(Scale scale, unsigned seed) {
  const int n = pick(scale, 48, 384);
  return answered(problem_of({{n, n}, {16, 16}}, 2, 1e-5, uniform<float>({n, n}, -1, 1, seed),
                             uniform<float>({n, n}, -1, 1, seed + 1), zeros<float>({n, n}), n),
                  [=](const Problem& p, int i) {
                    const auto* a = data_of<float>(p, 0);
                    const auto* b = data_of<float>(p, 1);
                    double sum = 0;
                    for (int k = 0; k < n; ++k) sum += double{a[i - i % n + k]} * b[k * n + i % n];
                    return sum;
                  });
}

Problem problems::saxpy(Scale scale, unsigned seed) {
  const int n = pick(scale, 1009, 1 << 22);
  const auto before = std::make_shared<const Array>(uniform<float>({n}, -1, 1, seed + 1));
  return answered(problem_of({{n}}, 2, 1e-6, 1.5F, uniform<float>({n}, -1, 1, seed),
                             uniform<float>({n}, -1, 1, seed + 1), n),
                  [=](const Problem& p, int i) {
                    return 1.5 * data_of<float>(p, 1)[i] + before->values<float>().data()[i];
                  });
}

Problem problems::stencil(Scale scale, unsigned seed) {
  const int width = pick(scale, 67, 2048);
  const int height = pick(scale, 31, 2048);
  return answered(
      problem_of({{width, height}}, 1, 1e-6, uniform<float>({height, width}, 0, 1, seed),
                 zeros<float>({height, width}), width, height),
      [=](const Problem& p, int i) {
        const float* at = data_of<float>(p, 0) + i;
        const bool inside = i % width % (width - 1) != 0 && i / width % (height - 1) != 0;
        return inside ? (double{at[-1]} + at[1] + at[-width] + at[width]) / 4 : *at;
      });
}

Problem problems::histogram(Scale scale, unsigned seed) {
  const int n = pick(scale, 5003, 1 << 20);
  Problem problem = problem_of({{n}}, 1, 0, uniform<std::uint8_t>({n}, 0, 256, seed),
                               zeros<std::uint32_t>({256}));
  problem.answer = byte_counts;
  return problem;
}

Problem problems::local_histogram(Scale scale, unsigned seed) {
  const int n = pick(scale, 5003, 1 << 22);
  Problem problem =
      problem_of({{pick(scale, 256, 1 << 18)}, {64}}, 1, 0,
                 uniform<std::uint8_t>({n}, 0, 256, seed), zeros<std::uint32_t>({256}), n);
  problem.answer = byte_counts;
  return problem;
}

Problem problems::scan(Scale scale, unsigned seed) {
  const int n = pick(scale, 640, 1 << 21);
  return answered(problem_of({{n}, {128}}, 1, 0, uniform<std::int32_t>({n}, -999, 999, seed),
                             zeros<std::int32_t>({n}), Local{.per_item = 1}),
                  [](const Problem& p, int i) {
                    const auto* x = data_of<std::int32_t>(p, 0);
                    return std::accumulate(x + i - i % 128, x + i + 1, 0);
                  });
}

Problem problems::transpose(Scale scale, unsigned seed) {
  const int width = pick(scale, 48, 2000);
  const int height = pick(scale, 32, 1600);
  return answered(
      problem_of({{width, height}, {16, 16}}, 1, 0, uniform<float>({height, width}, 0, 1, seed),
                 zeros<float>({width, height}), width, height),
      [=](const Problem& p, int i) {
        return data_of<float>(p, 0)[i % height * width + i / height];
      });
}

Problem problems::nbody(Scale scale, unsigned seed) {
  const int n = pick(scale, 131, 4096);
  return answered(
      problem_of({{n}}, 1, 1e-4, uniform<float>({n, 4}, 0, 1, seed), zeros<float>({n, 4}), n),
      [=](const Problem& p, int i) {
        const auto* bodies = data_of<float>(p, 0);
        double sum = 0;
        for (int j = 0; j < 4 * n && i % 4 < 3; j += 4) {
          const auto way = [&](int axis) {
            return double{bodies[j + axis]} - bodies[i / 4 * 4 + axis];
          };
          const double square = way(0) * way(0) + way(1) * way(1) + way(2) * way(2) + 0.01;
          sum += way(i % 4) * bodies[j + 3] / (square * std::sqrt(square));
        }
        return sum;
      });
}

Problem problems::mandelbrot(Scale scale, unsigned seed) {
  const int n = pick(scale, 53, 512);
  const float spacing = (2.5F + static_cast<float>(seed % 16) / 64) / static_cast<float>(n);
  return answered(problem_of({{n, n}}, 0, 0, zeros<std::int32_t>({n, n}), spacing, 100),
                  [=](const Problem&, int i) {
                    const int row = i / n;
                    const std::complex<float> c(static_cast<float>(i % n) * spacing - 2,
                                                static_cast<float>(row) * spacing - 1.25F);
                    int step = 0;
                    for (float x = 0, y = 0; step < 100 && x * x + y * y <= 4; ++step) {
                      y = 2 * std::exchange(x, x * x - y * y + c.real()) * y + c.imag();
                    }
                    return step;
                  });
}

Problem problems::blur(Scale scale, unsigned seed) {
  const int width = pick(scale, 37, 1024);
  const int height = pick(scale, 23, 512);
  return answered(
      problem_of({{width, height}}, 1, 0, uniform<std::uint8_t>({height, width, 4}, 0, 256, seed),
                 zeros<std::uint8_t>({height, width, 4}), width, height),
      [=](const Problem& p, int i) {
        constexpr std::array weights{1, 4, 6, 4, 1};
        const auto* image = data_of<std::uint8_t>(p, 0);
        int sum = 0;
        for (int k = 0; k < 25; ++k) {
          const int x = std::clamp(i / 4 % width + k % 5 - 2, 0, width - 1);
          const int y = std::clamp(i / 4 / width + k / 5 - 2, 0, height - 1);
          sum += weights.at(k % 5) * weights.at(k / 5) * image[(y * width + x) * 4 + i % 4];
        }
        return std::nearbyint(sum / 256.0);
      });
}

Problem problems::sparse_product(Scale scale, unsigned seed) {
  const int n = pick(scale, 503, 1 << 17);
  Array starts = uniform<std::int32_t>({n + 1}, 0, 32, seed);
  const std::span<std::int32_t> lengths = starts.values<std::int32_t>();
  std::exclusive_scan(lengths.begin(), lengths.end(), lengths.begin(), 0);
  const int entries = lengths.back();
  return answered(problem_of({{n}}, 4, 1e-5, std::move(starts),
                             uniform<std::int32_t>({entries}, 0, n, seed + 1),
                             uniform<float>({entries}, -1, 1, seed + 2),
                             uniform<float>({n}, -1, 1, seed + 3), zeros<float>({n})),
                  [](const Problem& p, int i) {
                    const std::int32_t* row = data_of<std::int32_t>(p, 0) + i;
                    double sum = 0;
                    for (int k = row[0]; k < row[1]; ++k) {
                      sum += double{data_of<float>(p, 2)[k]} *
                             data_of<float>(p, 3)[data_of<std::int32_t>(p, 1)[k]];
                    }
                    return sum;
                  });
}

Problem problems::black_scholes(Scale scale, unsigned seed) {
  const int n = pick(scale, 1009, 1 << 19);
  return answered(
      problem_of({{n}}, 2, 1e-5, uniform<float>({n}, 0.5, 2, seed),
                 uniform<float>({n}, 0.25, 5, seed + 1), zeros<float>({n}), 0.0625F, 0.25F),
      [](const Problem& p, int i) {
        const double spot = data_of<float>(p, 0)[i];
        const double years = data_of<float>(p, 1)[i];
        const auto share = [&](double drift) {
          const double d = (std::log(spot) + drift * years) / (0.25 * std::sqrt(years));
          return (1 + std::erf(d / std::sqrt(2.0))) / 2;
        };
        return spot * share(0.09375) - std::exp(-0.0625 * years) * share(0.03125);
      });
}

Problem problems::random_walk(Scale scale, unsigned seed) {
  const int n = pick(scale, 1009, 1 << 19);
  return answered(
      problem_of({{n}}, 1, 0, uniform<std::uint32_t>({n}, 1, 4e9, seed), zeros<std::int32_t>({n})),
      [](const Problem& p, int i) {
        std::uint32_t x = data_of<std::uint32_t>(p, 0)[i];
        int ups = 0;
        for (int step = 0; step < 32; ++step) {
          x ^= x << 13;
          x ^= x >> 17;
          x ^= x << 5;
          ups += static_cast<int>(x >> 8 & 1);
        }
        return 2 * ups - 32;
      });
}

Problem problems::nearest_centre(Scale scale, unsigned seed) {
  const int n = pick(scale, 1009, 1 << 19);
  return answered(problem_of({{n}}, 2, 0, uniform<float>({n, 2}, 0, 1, seed),
                             uniform<float>({24, 2}, 0, 1, seed + 1), zeros<std::int32_t>({n}), 24),
                  [](const Problem& p, int i) {
                    const auto* points = data_of<float>(p, 0) + i + i;
                    const auto* centres = data_of<float>(p, 1);
                    std::array<float, 24> squares{};
                    for (std::size_t k = 0; k < squares.size(); ++k) {
                      const float x = points[0] - centres[2 * k];
                      const float y = points[1] - centres[2 * k + 1];
                      squares[k] = x * x + y * y;
                    }
                    return static_cast<double>(std::ranges::min_element(squares) - squares.begin());
                  });
}

}  // namespace locum::test
