// Expressions on arrays far larger than the cache. The rate counts bytes read and written.
#include <complex>
#include <random>

#include "bench.hpp"
#include "locum/text.hpp"

namespace locum::bench {
namespace {

using detail::concat;
using Wide = std::complex<double>;

struct Formula {
  std::string_view name;
  std::string_view text;
  int arrays;
  Wide (*value)(Wide a, Wide b, Wide c);
};

constexpr std::array<Formula, 6> formulas{
    {{"exp", "exp(a)", 1, [](Wide a, Wide, Wide) { return std::exp(a); }},
     {"log", "log(a)", 1, [](Wide a, Wide, Wide) { return std::log(a); }},
     {"tanh", "tanh(a)", 1, [](Wide a, Wide, Wide) { return std::tanh(a); }},
     {"multiply", "a*b", 2, [](Wide a, Wide b, Wide) { return a * b; }},
     {"divide", "a/b", 2, [](Wide a, Wide b, Wide) { return a / b; }},
     {"fused", "exp(a)*conj(b)+c", 3,
      [](Wide a, Wide b, Wide c) { return std::exp(a) * std::conj(b) + c; }}}};

// Normal in both parts. Values repeat after a prime count, as drawing billions would take minutes.
constexpr std::int64_t period = 100'003;

template <class T>
Array random_array(std::int64_t length, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<typename T::value_type> normal;
  Array array(dtype_of<T>, {length});
  const std::span<T> values = array.values<T>();
  for (std::int64_t i = 0; i < length; ++i) {
    values[i] = i < period ? T{normal(random), normal(random)} : values[i - period];
  }
  return array;
}

template <class T>
struct Problem {
  Problem(const Formula& chosen, std::int64_t length, bool resident) : formula(chosen) {
    for (int k = 0; k < formula.arrays; ++k) {
      Array array = random_array<T>(length, k + 1);
      const std::string name(1, static_cast<char>('a' + k));
      operands.push_back({name, resident ? Expression(runtime().upload(std::move(array)))
                                         : Expression(arrays.emplace_back(std::move(array)))});
    }
  }

  void check(std::span<const T> values) const {
    const std::array inputs{random_array<T>(period, 1), random_array<T>(period, 2),
                            random_array<T>(period, 3)};
    for (std::int64_t i = std::ssize(values) - 1; i >= 0; i -= 997) {
      const auto in = [&](int k) { return Wide(inputs[k].template values<T>()[i % period]); };
      const Wide expected = formula.value(in(0), in(1), in(2));
      const double allowed = 32 * std::numeric_limits<typename T::value_type>::epsilon() *
                             (std::abs(expected) + (formula.arrays == 3 ? std::abs(in(2)) : 0));
      if (!(std::abs(Wide(values[i]) - expected) <= allowed))
        throw Wrong{concat("element ", i, " is wrong")};
    }
  }

  const Formula& formula;
  std::vector<Array> arrays;
  std::vector<NamedOperand> operands;
};

template <class T>
void add_formula(const Formula& formula, int power, bool resident) {
  const std::int64_t length = std::int64_t{1} << power;
  const auto bytes = static_cast<double>(length * (formula.arrays + 1) * size_of(dtype_of<T>));
  const std::string name =
      concat("eval/", formula.name, '/', to_string(dtype_of<T>), "/n=2^", power);
  add(name + (resident ? "/resident" : ""), [&formula, length, bytes, resident] {
    const auto problem = std::make_shared<Problem<T>>(formula, length, resident);
    if (resident) {
      const auto result = std::make_shared<std::optional<Resident>>();
      const auto call = [=] {
        result->reset();
        return result->emplace(evaluate(runtime(), problem->formula.text, problem->operands))
            .report();
      };
      return Subject{call, [=] { problem->check((*result)->template values<T>()); }, bytes};
    }
    const auto output = std::make_shared<Array>(dtype_of<T>, Dims{length});
    const auto call = [=] {
      return evaluate_into(runtime(), problem->formula.text, problem->operands, *output);
    };
    return Subject{call, [=] { problem->check(output->template values<T>()); }, bytes};
  });
}

}  // namespace

void add_elementwise() {
  for (const Formula& formula : formulas) {
    for (const int power : {4, 12, 23, 26}) {
      add_formula<std::complex<float>>(formula, power, false);
      add_formula<Wide>(formula, power, false);
    }
    // For a GPU: 4 GiB an array.
    add_formula<std::complex<float>>(formula, 29, true);
    add_formula<Wide>(formula, 28, true);
  }
}

}  // namespace locum::bench
