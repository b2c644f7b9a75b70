// The reductions on the device under test.
// Each program costs a driver a build, so most tests try every dtype only on the CPU plugin, or
// with LOCUM_TEST_LONG=1.
#ifdef __linux__
#include <sys/mman.h>
#endif

#include <cmath>
#include <cstdlib>
#include <limits>

#include "devices/on_device.hpp"
#include "devices/reduce_oracle.hpp"
#include "locum/kernel.hpp"
#include "locum/text.hpp"
#include "support/property.hpp"

namespace locum::test {
namespace {

using oracle::Filling;
using oracle::Strided;
using R = Reduction;

class Reduce : public OnDevice {
 protected:
  static constexpr float gap = std::numeric_limits<float>::quiet_NaN();

  static bool long_run() { return std::getenv("LOCUM_TEST_LONG") != nullptr; }
  static bool every_type() { return on_cpu_plugin() || long_run(); }

  static std::vector<DType> types_for(R reduction) {
    const bool orders = reduction >= R::min && reduction <= R::argmax;
    const bool in_floats = reduction >= R::mean && reduction <= R::norm;
    std::vector<DType> types;
    for (int i = 0; every_type() && i <= static_cast<int>(orders ? DType::f64 : DType::c128); ++i) {
      const auto type = static_cast<DType>(i);
      const bool wide =
          type == DType::f64 || type == DType::c128 || (in_floats && type < DType::f32);
      if (has_f64() || !wide) types.push_back(type);
    }
    if (!types.empty()) return types;
    if (orders) return {DType::i32, DType::f32};
    if (reduction == R::var && has_f64()) return {DType::f64};
    return {reduction >= R::dot ? DType::c64 : DType::f32};
  }

  static Resident run(R reduction, const Input& x, const ReduceOptions& options = {}) {
    return run(reduction, x, x, options);
  }
  static Resident run(R reduction, const Input& x, const Input& y,
                      const ReduceOptions& options = {}) {
    const Resident result = reduction >= R::dot ? reduce(runtime(), reduction, x, y, options)
                                                : reduce(runtime(), reduction, x, options);
    expect_ran(result.report());
    return result;
  }

  static void expect_right(R reduction, const ArrayView& x, const ReduceOptions& options = {}) {
    EXPECT_EQ(oracle::mismatch(reduction, x, x, options, run(reduction, x, options).view()), "")
        << to_string(reduction) << " of " << to_string(x.dtype()) << to_string(x.shape());
  }

  template <class Function>
  static void for_each_program(const Function& function) {
    for (int i = 0; i <= static_cast<int>(R::vdot); ++i) {
      for (const DType type : types_for(static_cast<R>(i))) function(static_cast<R>(i), type);
    }
  }

  static std::string refusal(const std::function<void()>& action) {
    const Error error = error_of(action);
    EXPECT_EQ(error.outcome(), Outcome::bad_argument);
    return error.what();
  }

  static Strided draw_view(DType type, const Dims& shape, Filling filling, bool may_broadcast) {
    const auto seed = static_cast<std::uint64_t>(Draw::between(0, 999));
    if (Draw::coin()) return {type, shape, filling, seed};
    Dims order = shape;
    Dims steps = shape;
    for (std::size_t i = 0; i < shape.size(); ++i) {
      order[i] = static_cast<std::int64_t>(i);
      std::swap(order[i], order[Draw::between(0, order[i])]);
      steps[i] = Draw::one_of<int>({1, 1, 1, 2, -1, may_broadcast ? 0 : -2});
    }
    return {type, shape, order, steps, filling, seed};
  }

  static Dims draw_shape(std::int64_t room, bool may_be_empty) {
    Dims shape;
    for (std::int64_t axes = Draw::one_of<int>({0, 1, 2, 2, 2, 3, 3, 5}); axes > 0; --axes) {
      const std::int64_t length = Draw::coin() ? Draw::between(may_be_empty ? 0 : 1, 5)
                                               : Draw::near_an_edge({16, 48, 512, 16384}, room);
      shape.push_back(length);
      std::swap(shape[shape.size() - 1], shape[Draw::between(0, std::ssize(shape) - 1)]);
      room = std::max<std::int64_t>(1, room / std::max<std::int64_t>(length, 1));
    }
    return shape;
  }

  /// Any reduction of any layout, into an output whose surroundings must not change.
  static void try_at_random(Filling filling) {
    const auto reduction = static_cast<R>(Draw::between(0, static_cast<int>(R::vdot)));
    const std::vector<DType> types = types_for(reduction);
    const auto draw_type = [&] { return types[Draw::between(0, std::ssize(types) - 1)]; };
    const bool orders = reduction >= R::min && reduction <= R::argmax;
    const Dims shape = draw_shape(sized(200, 3000, 36000), !orders);
    const Strided x = draw_view(draw_type(), shape, filling, true);
    const Strided y =
        draw_view(on_cpu_plugin() ? draw_type() : x.view.dtype(), shape, filling, true);
    ReduceOptions options{.skip_nan = Draw::coin(), .keep_dims = Draw::coin()};
    if (!shape.empty() && Draw::between(0, 2) > 0) {
      options.axis = Draw::between(-std::ssize(shape), std::ssize(shape) - 1);
    }
    if (reduction == R::var) options.ddof = Draw::between(0, 1);
    SCOPED_TRACE(detail::concat(to_string(reduction), ' ', to_string(x.view.dtype()),
                                to_string(shape), to_string(x.view.strides()), " axis ",
                                options.axis.value_or(99)));
    if (reduction >= R::argmin && orders && options.skip_nan &&
        oracle::has_empty_line(x.view, options)) {
      EXPECT_THAT(refusal([&] { run(reduction, x.view, options); }),
                  testing::HasSubstr("nothing but NaN"));
      return;
    }
    // With hostile values the order decides what overflows, but the spot check must stay quiet.
    const Resident result = run(reduction, x.view, y.view, options);
    if (filling == Filling::hostile && !orders) return;
    if (filling == Filling::ties && reduction == R::prod) return;  // Overflows.
    EXPECT_EQ(oracle::mismatch(reduction, x.view, y.view, options, result.view()), "");

    Strided out = draw_view(result.dtype(), result.shape(), Filling::plain, false);
    const oracle::Values before = oracle::values_of(out.memory);
    Array saved(result.dtype(), result.shape());
    copy(out.view, saved);
    expect_ran(reduction >= R::dot
                   ? reduce_into(runtime(), reduction, x.view, y.view, out.view, options)
                   : reduce_into(runtime(), reduction, x.view, out.view, options));
    EXPECT_EQ(oracle::mismatch(reduction, x.view, y.view, options, out.view), "");
    copy(saved, out.view);
    EXPECT_TRUE(oracle::values_of(out.memory) == before);
  }
};
LOCUM_FOR_EACH_VARIANT(Reduce);

TEST_P(Reduce, SumsThatBrokeOtherLibraries) {
  for (const int count : {4097, sized(4098, 82369, 82369)}) {
    EXPECT_EQ(run(R::sum, std::vector<std::int32_t>(count, 1)).item<std::int64_t>(), count);
    EXPECT_EQ(run(R::sum, std::vector<float>(count, 1)).item<float>(), count);
  }
  const int many = sized(17, 17 << 12, 17 << 20);
  EXPECT_EQ(run(R::sum, std::vector<float>(many, 1)).item<float>(), many);
}

TEST_P(Reduce, ChannelsDoNotLeak) {
  const auto expect_apart = []<class T>(T tolerance) {
    std::vector<T> pairs;
    for (int i = 0; i < 4097; ++i)
      pairs.insert(pairs.end(), {T(i < 4096 ? 1 : 3.1415), T(i < 64 ? 10000 : 0)});
    const Resident sums = run(R::sum, ArrayView(pairs.data(), {4097, 2}), {.axis = 0});
    EXPECT_NEAR(sums.values<T>()[0], 4099.1415, tolerance);
    EXPECT_EQ(sums.values<T>()[1], 640000);
  };
  has_f64() ? expect_apart(1e-12) : expect_apart(1e-3F);
}

TEST_P(Reduce, ExtremesThatBrokeOtherLibraries) {
  const auto expect_extremes = []<class T>(T) {
    std::vector<T> shuffled(1000);
    for (int i = 0; i < 1000; ++i) shuffled[i] = static_cast<T>((37 * i + 500) % 1000 + 1);
    EXPECT_EQ(run(R::min, shuffled).template item<T>(), 1);
    EXPECT_EQ(run(R::max, shuffled).template item<T>(), 1000);
    std::vector<T> gaps(10, gap);
    EXPECT_TRUE(std::isnan(run(R::max, gaps).template item<T>()));
    EXPECT_TRUE(std::isnan(run(R::max, gaps, {.skip_nan = true}).template item<T>()));
    gaps[0] = 1;
    EXPECT_TRUE(std::isnan(run(R::max, gaps).template item<T>()));
    EXPECT_EQ(run(R::max, gaps, {.skip_nan = true}).template item<T>(), 1);
    EXPECT_EQ(run(R::argmax, gaps).template item<std::int64_t>(), 1);
    EXPECT_EQ(run(R::argmin, std::vector<T>{0, 1, 2, 3, 0}).template item<std::int64_t>(), 0);
  };
  expect_extremes(0.0F);
  if (has_f64()) expect_extremes(0.0);
}

TEST_P(Reduce, AnyLayoutMatchesTheDefinition) {
  check_property(sized(15, 80, 120) * (long_run() ? 10 : 1), [] {
    try_at_random(Draw::one_of({Filling::plain, Filling::ties, Filling::gaps, Filling::hostile}));
  });
}

TEST_P(Reduce, EveryProgramTakesRowsColumnsAndChannels) {
  const std::vector<Dims> shapes =
      sized<std::vector<Dims>>({{19, 7}}, {{67, 131}}, {{67, 131}, {4201, 3}});
  for_each_program([&](R reduction, DType type) {
    for (const Dims& shape : shapes) {
      const Strided x(type, shape, Filling::plain, 1);
      expect_right(reduction, x.view);
      for (const int axis : {0, 1}) expect_right(reduction, x.view, {.axis = axis});
    }
  });
}

TEST_P(Reduce, ArraysLargeEnoughForManyThreadsAndPasses) {
  LOCUM_NEEDS(sized(false, false, true));
  for (const Dims& shape : {Dims{2501, 301}, Dims{67, 9001}, Dims{200003, 3}}) {
    const Strided x(DType::f32, shape, Filling::ties, 2);
    for (const R reduction : {R::sum, R::argmax}) {
      for (const int axis : {0, 1}) expect_right(reduction, x.view, {.axis = axis});
    }
  }
}

TEST_P(Reduce, AWholeSumHasTheBitsOfTheFixedTree) {
  const std::int64_t longest = sized(16400, 100003, 1300003);
  for (const DType type : types_for(R::sum)) {
    if (type < DType::f32) continue;
    for (const std::int64_t length :
         std::initializer_list<std::int64_t>{1, 33, 513, sized(1000, 49152, 49152), longest}) {
      const bool skip_nan = length % 3 == 0;
      const Strided x(type, {length}, skip_nan ? Filling::gaps : Filling::plain, 3);
      EXPECT_EQ(oracle::values_of(run(R::sum, x.view, {.skip_nan = skip_nan}).view()).front(),
                oracle::tree_sum(x.view, skip_nan))
          << to_string(type) << ' ' << length;
    }
    // The tree follows the logical index, wherever the elements lie.
    for (const Dims& order : {Dims{0, 1, 2}, Dims{2, 1, 0}}) {
      const Strided x(type, {7, sized(3, 11, 11), sized(41, 701, 701)}, order, {2, -1, 1},
                      Filling::plain, 4);
      EXPECT_EQ(oracle::values_of(run(R::sum, x.view).view()).front(),
                oracle::tree_sum(x.view, false));
    }
  }
  const Strided x(DType::f32, {longest}, Filling::plain, 5);
  const auto sum = static_cast<double>(oracle::tree_sum(x.view, false).real());
  EXPECT_EQ(run(R::mean, x.view).item<float>(),
            static_cast<float>(sum / static_cast<double>(longest)));
  if (!on_cpu_plugin()) return;
  Runtime alone({.backend = "cpu", .threads = 1, .variant = GetParam()});
  EXPECT_EQ(reduce(alone, R::sum, x.view).item<float>(), sum);
}

/// Cuts a stage's tasks to sizes that keep changing, as fallbacks would.
class Chopped final : public Stage {
 public:
  explicit Chopped(Stage& stage) : stage_(stage), whole_(stage.remaining().operations) {}

  const Program& program() const override { return stage_.program(); }
  bool done() const override { return stage_.done(); }
  Work remaining() const override { return stage_.remaining(); }
  void advance() override { stage_.advance(); }
  Fault spot_check(const Task& task, const Sample& sample) const override {
    return stage_.spot_check(task, sample);
  }
  void cut(const Work& limit, Task& task) override {
    constexpr std::array shares{0.31, 0.001, 0.07, 0.4};
    stage_.cut({whole_ * shares[tasks++ % shares.size()], limit.bytes}, task);
  }

  std::size_t tasks = 0;

 private:
  Stage& stage_;
  double whole_;
};

TEST_P(Reduce, TasksOfAnySizeGiveTheKnownAnswers) {
  LOCUM_NEEDS(sized(false, true, true));
  for (const Program& program : registered_programs()) {
    if (program.kernel != "reduce" || (program.key.ends_with("f64") && !has_f64())) continue;
    std::size_t most_tasks = 0;
    for (const Case& known : program.cases()) {
      const Control control;
      Job job(runtime(), control, program.kernel, DType::f64, {});
      Chopped stage(*known.stage);
      job.run(stage);
      expect_ran(job.finish());
      EXPECT_EQ(known.verify(), std::nullopt) << program.key << ": " << known.name;
      most_tasks = std::max(most_tasks, stage.tasks);
    }
    EXPECT_GT(most_tasks, 4);
  }
}

TEST_P(Reduce, NothingOverflowsOrCancelsEarly) {
  const auto expect_sound = []<class T>(T huge, T offset) {
    for (const T unit : {huge, 1 / huge}) {
      EXPECT_EQ(run(R::norm, std::vector<T>{3 * unit, 0, -4 * unit}).template item<T>(), 5 * unit);
    }
    std::vector<T> values(sized(640, 64000, 64000));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 2 == 0 ? huge : 1 / huge;
    EXPECT_EQ(run(R::prod, values).template item<T>(), 1);
    values[1] = 0;
    EXPECT_EQ(run(R::prod, values).template item<T>(), 0);
    if (!every_type() && has_f64() && sizeof(T) == 4) return;
    EXPECT_EQ(run(R::var, std::vector<T>(100, huge)).template item<T>(), 0);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = offset + static_cast<T>(i % 5);
    EXPECT_NEAR(run(R::var, values).template item<T>(), 2, 16 * std::numeric_limits<T>::epsilon());
  };
  expect_sound(0x1p100F, 1e7F);
  if (every_type() && has_f64()) expect_sound(0x1p1000, 1e15);
}

TEST_P(Reduce, ASumErrsLikeAPairwiseOne) {
  const std::vector<float> tenths(sized(1000, 1000000, 10000000), 0.1F);
  const double exact = static_cast<double>(tenths.size()) * 0.1F;
  EXPECT_NEAR(run(R::sum, tenths).item<float>(), exact, exact * 0x1p-22);
  const ArrayView columns(tenths.data(), {std::ssize(tenths) / 250, 250});
  EXPECT_NEAR(run(R::sum, columns, {.axis = 0}).values<float>()[249], exact / 250,
              exact / 250 * 0x1p-22);
}

TEST_P(Reduce, EmptyLinesGiveTheIdentity) {
  const ArrayView none(static_cast<const float*>(nullptr), {0, 2});
  EXPECT_EQ(run(R::sum, none).item<float>(), 0);
  EXPECT_EQ(run(R::prod, none).item<float>(), 1);
  EXPECT_EQ(run(R::norm, none).item<float>(), 0);
  EXPECT_TRUE(std::isnan(run(R::mean, none).item<float>()));
  EXPECT_THAT(run(R::sum, none, {.axis = 0}).values<float>(), testing::SizeIs(2));
  EXPECT_EQ(run(R::min, none, {.axis = 1}).shape(), Dims{0});
  EXPECT_THAT(refusal([&] { run(R::min, none); }), testing::HasSubstr("min of an empty array"));
  EXPECT_THAT(refusal([&] { run(R::argmax, none, {.axis = 0}); }),
              testing::HasSubstr("empty axis"));
}

TEST_P(Reduce, ResidentArraysAreReducedWhereTheyLie) {
  const Strided x(DType::f32, {sized(5, 301, 301), 4, 37}, Filling::plain, 6);
  const Resident held = runtime().upload(x.view);
  for (const R reduction : {R::sum, R::argmin, R::norm}) {
    for (const ReduceOptions& options : {ReduceOptions{}, {.axis = 0}, {.axis = 1}, {.axis = 2}}) {
      const Resident result = run(reduction, held, options);
      if (options.axis) {
        EXPECT_EQ(result.device(), held.device());
      }
      EXPECT_EQ(oracle::mismatch(reduction, x.view, x.view, options, result.view()), "");
    }
  }
  const Resident maxima = run(R::max, run(R::max, held, {.axis = 2}), {.axis = 0});
  EXPECT_EQ(run(R::max, maxima).item<float>(), run(R::max, x.view).item<float>());
}

TEST_P(Reduce, LengthsAndIndicesPassTwoToThe31) {
  LOCUM_NEEDS(sized(false, false, every_type()));
  const std::int64_t length = (std::int64_t{1} << 31) + 100003;
  // Zero pages that are only read take no memory.
  const std::size_t bytes = length * sizeof(float);
  const std::shared_ptr<float> zeros(static_cast<float*>(std::calloc(bytes, 1)), std::free);
  ASSERT_NE(zeros, nullptr);
#ifdef __linux__
  const auto into_page = reinterpret_cast<std::uintptr_t>(zeros.get()) % 4096;
  madvise(reinterpret_cast<char*>(zeros.get()) - into_page, bytes, MADV_HUGEPAGE);
#endif
  zeros.get()[5] = 1;
  zeros.get()[length - 2] = 2;
  const ArrayView x(zeros.get(), {length});
  EXPECT_EQ(run(R::argmax, x).item<std::int64_t>(), length - 2);
  EXPECT_EQ(run(R::mean, x, {.skip_nan = true}).item<float>(),
            static_cast<float>(3.0 / static_cast<double>(length)));
}

TEST_P(Reduce, AnArrayMayBeLargerThanTheLargestBuffer) {
  LOCUM_NEEDS(sized(false, false, !on_cpu_plugin()));
  LOCUM_NEEDS(runtime().devices().devices.back().name.starts_with("pthread"));
  const ScopedVariable limit("POCL_MEMORY_LIMIT=1");
  Runtime cramped(
      {.backend = "opencl:0", .strict = true, .log_level = LogLevel::off, .variant = GetParam()});
  constexpr std::int64_t side = 8400;
  ASSERT_LT(cramped.devices().devices.back().largest_buffer_bytes, side * side * 4);
  std::vector<float> values(side * side, 0.1F);
  values.back() = 7;
  const Resident held = cramped.upload(ArrayView(values.data(), {side, side}));
  const Resident sum = reduce(cramped, R::sum, held);
  expect_ran(sum.report());
  Runtime host({.backend = "cpu"});
  EXPECT_EQ(sum.item<float>(), reduce(host, R::sum, values).item<float>());
  const Resident rows = reduce(cramped, R::argmax, held, {.axis = 0});
  expect_ran(rows.report());
  EXPECT_EQ(std::ranges::count(rows.values<std::int64_t>(), 0), side - 1);
  EXPECT_EQ(rows.values<std::int64_t>().back(), side - 1);
}

TEST_P(Reduce, ResultTypesFollowNumPy) {
  LOCUM_NEEDS(on_cpu_plugin());
  using enum DType;
  const std::tuple<R, DType, DType, DType> rules[] = {
      {R::sum, i8, i8, i64},      {R::prod, u16, u16, u64}, {R::min, u8, u8, u8},
      {R::argmax, f32, f32, i64}, {R::mean, i32, i32, f64}, {R::mean, c64, c64, c64},
      {R::var, c64, c64, f32},    {R::norm, i16, i16, f64}, {R::norm, c128, c128, f64},
      {R::dot, i32, i32, i64},    {R::dot, u8, u32, u64},   {R::dot, i8, u64, f64},
      {R::dot, i16, f32, f32},    {R::dot, i32, f32, f64},  {R::vdot, f64, c64, c128}};
  for (const auto& [reduction, x, y, result] : rules) {
    const Strided first(x, {3}, Filling::plain, 7);
    const Strided second(y, {3}, Filling::plain, 8);
    EXPECT_EQ(run(reduction, first.view, second.view).dtype(), result) << to_string(reduction);
  }
  const Strided x(f32, {2, 3, 4}, Filling::plain, 9);
  EXPECT_EQ(run(R::sum, x.view).shape(), Dims{});
  EXPECT_EQ(run(R::sum, x.view, {.axis = -2}).shape(), (Dims{2, 4}));
  EXPECT_EQ(run(R::sum, x.view, {.axis = 1, .keep_dims = true}).shape(), (Dims{2, 1, 4}));
}

TEST_P(Reduce, TheOutputMayOverlapTheInput) {
  std::vector<float> values{1, 2, 3, 4, 5, 6};
  const ArrayView pairs(values.data(), {3, 2});
  expect_ran(
      reduce_into(runtime(), R::sum, pairs, MutableView(values.data() + 3, {3}), {.axis = 1}));
  EXPECT_THAT(values, testing::ElementsAre(1, 2, 3, 3, 7, 11));
}

TEST_P(Reduce, BadArgumentsAreNamed) {
  using testing::HasSubstr;
  const std::vector<float> two(2);
  std::vector<double> one(1);
  const std::vector<std::complex<float>> complex(2);
  Runtime& on = runtime();
  EXPECT_THAT(refusal([&] { reduce(on, R::sum, two, {.axis = 1}); }), HasSubstr("no axis 1"));
  EXPECT_THAT(refusal([&] { reduce(on, R::sum, two, {.axis = -2}); }), HasSubstr("no axis -2"));
  EXPECT_THAT(refusal([&] { reduce(on, R::dot, two); }), HasSubstr("takes two"));
  EXPECT_THAT(refusal([&] { reduce(on, R::sum, two, two); }), HasSubstr("takes one"));
  EXPECT_THAT(refusal([&] { reduce(on, R::dot, two, one); }), HasSubstr("(2,) and (1,)"));
  EXPECT_THAT(refusal([&] { reduce(on, R::max, complex); }), HasSubstr("c64 has no order"));
  EXPECT_THAT(refusal([&] { reduce(on, R::var, two, {.ddof = -1}); }), HasSubstr("negative"));
  EXPECT_THAT(refusal([&] { reduce(on, R::sum, two, {.ddof = 1}); }), HasSubstr("no ddof"));
  EXPECT_THAT(refusal([&] { reduce(on, static_cast<R>(14), two); }), HasSubstr("14 is not"));
  EXPECT_THAT(refusal([&] { reduce_into(on, R::sum, two, one); }), HasSubstr("must be f32()"));
  EXPECT_THAT(refusal([&] { reduction_named("median"); }), HasSubstr("sum, prod, min"));
  EXPECT_THAT(refusal([&] {
                reduce_expression(on, R::sum, two, {}, Dims{0, -1});
              }),
              HasSubstr("named twice"));
  const ArrayView null(static_cast<const float*>(nullptr), {2});
  EXPECT_THAT(refusal([&] { reduce(on, R::sum, null); }), HasSubstr("null pointer"));
}

}  // namespace
}  // namespace locum::test
