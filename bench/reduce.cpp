// Reductions of resident arrays: 1 GiB on the CPU, and 4 GiB on a GPU. The rate is bytes read.
#include <bit>
#include <cmath>

#include "bench.hpp"
#include "locum/text.hpp"

namespace locum::bench {
namespace {

struct ReduceRow {
  Reduction reduction;
  std::int64_t columns = 0;  ///< 0 for a whole array.
  std::int64_t axis = 0;
};

/// Uniform in [0, 1), or below a thousand, and quick to compute again.
template <class T>
T noise_at(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  const auto whole = static_cast<std::int64_t>(bits >> 11);
  return static_cast<T>(std::is_integral_v<T> ? static_cast<double>(whole >> 43)
                                              : static_cast<double>(whole) * 0x1p-53);
}

/// The last array is kept, because the next benchmark often wants it.
std::optional<Resident>& last_noise() {
  static std::optional<Resident> last;
  return last;
}

template <class T>
Resident noise(const Dims& shape) {
  std::optional<Resident>& last = last_noise();
  if (last && last->dtype() == dtype_of<T> && last->shape() == shape) return *last;
  last.reset();
  Array array(dtype_of<T>, shape);
  for (std::uint64_t i = 0; T & value : array.values<T>()) value = noise_at<T>(i++);
  return last.emplace(runtime().upload(std::move(array)));
}

/// Of `length` elements from `first` on.
template <class T>
double plain_reduction(Reduction reduction, const T* first, std::int64_t step,
                       std::int64_t length) {
  double sum = 0;
  double squares = 0;
  T least = *first;
  std::int64_t greatest_at = 0;
  T greatest = *first;
  for (std::int64_t i = 0; i < length; ++i) {
    const T value = first[i * step];
    sum += value;
    squares += static_cast<double>(value) * value;
    least = std::min(least, value);
    if (value > greatest) greatest = value, greatest_at = i;
  }
  const auto count = static_cast<double>(length);
  return reduction == Reduction::sum      ? sum
         : reduction == Reduction::min    ? least
         : reduction == Reduction::argmax ? static_cast<double>(greatest_at)
         : reduction == Reduction::var    ? (squares - sum * sum / count) / count
                                          : std::sqrt(squares);
}

template <class T>
void check_reduction(const ReduceRow& row, const Resident& x, const Resident& result) {
  const std::int64_t length = x.size() / result.size();
  const bool down = row.columns != 0 && row.axis == 0;
  for (std::int64_t line = result.size() - 1; line >= 0; line -= result.size() / 3 + 1) {
    const double expected =
        plain_reduction(row.reduction, &x.values<T>()[down ? line : line * length],
                        down ? result.size() : 1, length);
    const double found = result.dtype() == DType::i64
                             ? static_cast<double>(result.values<std::int64_t>()[line])
                             : result.values<T>()[line];
    const bool exact = row.reduction == Reduction::argmax || row.reduction == Reduction::min;
    if (!(std::abs(found - expected) <= (exact ? 0 : 1e-5 * expected))) {
      throw Wrong{detail::concat("line ", line, " is ", found, ", not ", expected)};
    }
  }
}

bool on_a_gpu() {
  const Resident probe = reduce(runtime(), Reduction::sum, std::array{1.0F});
  if (probe.report().device == "cpu:0") return false;
  const DeviceList list = runtime().devices();
  return std::ranges::find(list.devices, probe.report().device, &DeviceInfo::id)->type ==
         DeviceType::gpu;
}

template <class T>
void add_reduction(const std::string& layout, const ReduceRow& row) {
  add(detail::concat("reduce/", to_string(row.reduction), '/', to_string(dtype_of<T>), '/', layout),
      [row] {
        const std::int64_t size =
            (std::int64_t{on_a_gpu() ? 4 : 1} << 30) / std::int64_t{sizeof(T)};
        const Resident x =
            noise<T>(row.columns == 0 ? Dims{size} : Dims{size / row.columns, row.columns});
        ReduceOptions options;
        if (row.columns != 0) options.axis = row.axis;
        const auto result = std::make_shared<Resident>(x);
        const auto call = [=] {
          *result = reduce(runtime(), row.reduction, x, options);
          return result->report();
        };
        return Subject{call, [=] { check_reduction<T>(row, x, *result); },
                       static_cast<double>(x.size()) * sizeof(T)};
      });
}

template <class T>
void add_whole_reductions() {
  using enum Reduction;
  for (const Reduction reduction : {sum, min, argmax, var, norm}) {
    if (std::is_floating_point_v<T> || reduction < var) add_reduction<T>("whole", {reduction});
  }
}

void add_squared_distance() {
  add("reduce/distance/f32/n=2^26", [] {
    constexpr std::int64_t length = 1 << 26;
    const Resident both = noise<float>({2 * length});
    const Resident a = both.slice(0, 0, length);
    const Resident b = both.slice(0, length, length);
    const auto sum = std::make_shared<Resident>(a);
    const auto call = [=] {
      *sum = reduce_expression(runtime(), Reduction::sum,
                               parse_expression("(a-b)**2", {{"a", a}, {"b", b}}));
      return sum->report();
    };
    const auto check = [=] {
      double expected = 0;
      for (std::int64_t i = 0; i < length; ++i)
        expected += std::pow(noise_at<float>(i) - noise_at<float>(length + i), 2);
      if (!(std::abs(sum->item<float>() / expected - 1) < 1e-5)) throw Wrong{"the sum is wrong"};
    };
    return Subject{call, check, 8 * static_cast<double>(length)};
  });
}

void add_sum_on_host(std::int64_t length) {
  add(detail::concat("reduce/sum/f32/n=", length), [length] {
    const auto ones = std::make_shared<std::vector<float>>(length, 1);
    const auto sum = std::make_shared<float>();
    const auto call = [=] {
      return reduce_into(runtime(), Reduction::sum, *ones, MutableView(sum.get(), Dims{}));
    };
    const auto check = [=] {
      if (*sum != static_cast<float>(length)) throw Wrong{"the sum is wrong"};
    };
    return Subject{call, check, 4 * static_cast<double>(length)};
  });
}

}  // namespace

void add_reduce() {
  using enum Reduction;
  add_whole_reductions<float>();
  for (const std::int64_t columns : {16384, 1000, 100, 3}) {
    for (const std::int64_t axis : {0, 1}) {
      for (const Reduction reduction : {sum, min, argmax, var}) {
        add_reduction<float>(detail::concat("columns=", columns, "/axis=", axis),
                             {reduction, columns, axis});
      }
    }
  }
  add_squared_distance();
  add_whole_reductions<double>();
  add_whole_reductions<std::int32_t>();
  for (const std::int64_t length : {100, 100'000, 10'000'000, 100'000'000, 1'000'000'000}) {
    add_sum_on_host(length);
  }
}

}  // namespace locum::bench
