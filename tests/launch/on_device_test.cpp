// Launches on the device that LOCUM_BACKEND names, whose name must contain LOCUM_TEST_NAME.
#include "launch/launch.hpp"

namespace locum::test {
namespace {

class OnDevice : public testing::Test {
 protected:
  Launch run(const Kernel& kernel, const LaunchOptions& options,
             std::initializer_list<Argument> arguments, const Control& control = {}) {
    Launch done = kernel(runtime, options, arguments, control);
    EXPECT_THAT(story(done.report),
                ElementsAre(one_item ? "opencl:0 single ok" : "opencl:0 tuned ok"));
    const char* name = std::getenv("LOCUM_TEST_NAME");
    EXPECT_THAT(done.report.devices.at(0).name, HasSubstr(name == nullptr ? "" : name));
    return done;
  }

  const bool one_item = std::getenv("POCL_MAX_WORK_GROUP_SIZE") != nullptr;
  Runtime runtime{{.strict = true}};
};

TEST_F(OnDevice, ExactlyTheWorkItemsAskedForRunAndSeeTheTrueSizes) {
  const Kernel visit(R"(
    size_t place(void) {
      return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    }
    kernel void visit(global int* visits, global int* all) {
      atomic_add(visits + place(), get_work_dim() + get_global_offset(0));
      atomic_inc(all);
    })",
                     "visit");
  for (const Dims& size : {Dims{1}, Dims{10007}, Dims{1, 131}, Dims{257, 31}, Dims{7, 5, 6}}) {
    for (const bool separable : {false, true}) {
      const std::int64_t count = Layout(DType::i32, size).size();
      std::vector<int> visits(count + 300);
      const Launch done =
          run(visit, {.global = size, .separable = separable}, {visits, Output({}, DType::i32)});
      std::vector<int> expected(count, static_cast<int>(size.size()));
      expected.resize(visits.size());
      EXPECT_EQ(visits, expected) << to_string(size);
      EXPECT_EQ(done.outputs.at(0).item<int>(), count);
    }
  }
}

TEST_F(OnDevice, GroupsKeepTheirNumbersWhenALaunchIsCut) {
  const Kernel number(R"(
    kernel void number(global int* wrong, global int* groups, local int* ids) {
      const size_t mine = get_local_id(1) * get_local_size(0) + get_local_id(0);
      const size_t items = get_local_size(0) * get_local_size(1);
      ids[mine] = mine;
      barrier(CLK_LOCAL_MEM_FENCE);
      int faults = ids[items - 1 - mine] != items - 1 - mine;
      for (int d = 0; d < 2; ++d) {
        faults += get_group_id(d) * get_local_size(d) + get_local_id(d) != get_global_id(d);
        faults += get_num_groups(d) * get_local_size(d) != get_global_size(d);
      }
      atomic_add(wrong, faults);
      if (mine == 0) atomic_add(groups, items);
    })",
                      "number");
  std::vector<double> told;
  const Launch done = run(number, {.global = {208, 176}, .separable = true},
                          {Output({}, DType::i32), Output({}, DType::i32), Local{.per_item = 1}},
                          {.progress = [&](double fraction) { told.push_back(fraction); }});
  EXPECT_EQ(done.outputs.at(0).item<int>(), 0);
  EXPECT_EQ(done.outputs.at(1).item<int>(), 208 * 176);
  EXPECT_EQ(told.back(), 1);
}

TEST_F(OnDevice, EveryKindOfValueArrives) {
  struct Pair {
    std::int32_t count;
    float weight;
  };
  const Kernel gather(R"(
    typedef struct { int count; float weight; } Pair;
    kernel void gather(global float* out, char a, ushort b, long c, float3 d, constant Pair* f) {
      out[0] = a, out[1] = b, out[2] = c, out[3] = d.z, out[4] = f->weight, out[5] = f[1].count + SHIFT;
    })",
                      "gather", {.defines = {{"SHIFT", "10"}}});
  const std::vector<Pair> two{{2, 0.5}, {3, 0}};
  const Launch done = run(
      gather, {{1}}, {Output({6}, DType::f32), -1, 65535, -(1LL << 40), std::vector{1, 2, 3}, two});
  EXPECT_THAT(done.outputs.at(0).values<float>(),
              ElementsAreArray<float>({-1, 65535, -0x1p40, 3, 0.5, 13}));
}

TEST_F(OnDevice, AnOutputStartsAsZerosInMemoryThatIsUsedAgain) {
  const Kernel twice(twice_source, "twice", {.stand_in = twice_on_host});
  const Resident x = runtime.upload(counting<int>(5000));
  for (int round = 0; round < 3; ++round) {
    const Launch done = run(twice, {{4000}}, {x, Output({5000}, DType::i32), 1});
    EXPECT_EQ(done.report.attempts.back().message, "");
    EXPECT_EQ(reduce(runtime, Reduction::sum, done.outputs.at(0)).item<std::int64_t>(),
              4000 * 4000);
  }
}

TEST_F(OnDevice, AnOutputStartsAsZerosHoweverItIsIndexed) {
  using Writer = void (*)(int* out, int x, int y);
  const std::vector<std::pair<std::string, Writer>> cases{
      {"if (x % 3 == 0) return; out[y * w + x] += 5; out[(x) + w * y]++;",
       [](int* o, int x, int y) { o[y * 7 + x] = x % 3 == 0 ? 0 : 6; }},
      {"out[x * 5 + y] = x;", [](int* o, int x, int y) { o[x * 5 + y] = x; }},
      {"out[y * w + x + 1] = 1;", [](int* o, int x, int y) { o[y * 7 + x + 1] = 1; }},
      {"int i = y * w + x; (i) += 2; out[i] = 1;",
       [](int* o, int x, int y) { o[y * 7 + x + 2] = 1; }},
      {"w++; out[y * w + x] = 1;", [](int* o, int x, int y) { o[y * 8 + x] = 1; }},
      {"{ int w = 8; out[y * w + x] = 1; }", [](int* o, int x, int y) { o[y * 8 + x] = 1; }},
      {"int i = y * w + x; (&out[i])[3] = 1;", [](int* o, int x, int y) { o[y * 7 + x + 3] = 1; }},
      {"int i = y * w + x; out += 3; out[i] = 1;",
       [](int* o, int x, int y) { o[y * 7 + x + 3] = 1; }}};
  const Kernel soil("kernel void k(global int* out) { out[get_global_id(0)] = -1; }", "k");
  for (const auto& [body, on_host] : cases) {
    run(soil, {{50}}, {Output({50}, DType::i32)});
    const Kernel kernel(
        "kernel void k(global int* out, int w) { const int x = get_global_id(0), y = "
        "get_global_id(1);" +
            body + "}",
        "k");
    std::vector<int> expected(50);
    for (int i = 0; i < 35; ++i) on_host(expected.data(), i % 7, i / 7);
    EXPECT_THAT(run(kernel, {{7, 5}}, {Output({50}, DType::i32), 7}).outputs.at(0).values<int>(),
                ElementsAreArray(expected))
        << body;
  }
}

TEST_F(OnDevice, AnOutputOfBoolsConvertsAsBoolsDo) {
  const Kernel test(
      "kernel void k(global bool* out) { size_t i = get_global_id(0); out[i] = i * 256; }", "k");
  EXPECT_THAT(run(test, {{3}}, {Output({3}, DType::u8)}).outputs.at(0).values<std::uint8_t>(),
              ElementsAre(0, 1, 1));
}

TEST_F(OnDevice, WithoutAStandInTheReportSaysThatValuesWereUnchecked) {
  const std::vector<int> x(3);
  const Launch done = run(Kernel(twice_source, "twice"), {{3}}, {x, Output({3}, DType::i32), 1});
  EXPECT_THAT(done.report.attempts.back().message, HasSubstr("unchecked"));
}

TEST_F(OnDevice, ACompileErrorHasTheUsersLineNumber) {
  const Kernel broken(
      "// one\n#define TWO 2\n\nkernel void k(global int* x) {\n  x[0] = absent + TWO;\n}", "k");
  const Error error = error_of([&] { broken(runtime, {{1}}, {Output({1}, DType::i32)}); });
  EXPECT_EQ(error.outcome(), Outcome::build_failed);
  EXPECT_THAT(error.what(), testing::ContainsRegex("source:5:.*absent"));
  EXPECT_EQ(error.report().attempts.size(), 1);
}

}  // namespace
}  // namespace locum::test
