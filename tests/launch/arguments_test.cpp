// How a call's arguments are checked and converted. The CPU stands in, so no driver is needed.
#include "launch/launch.hpp"

namespace locum::test {
namespace {

class Arguments : public testing::Test {
 protected:
  /// The message of a call that must be refused before any device is tried.
  std::string refusal(const Kernel& kernel, const LaunchOptions& options,
                      std::initializer_list<Argument> arguments) {
    const Error error = error_of([&] { kernel(runtime, options, arguments); });
    EXPECT_EQ(error.outcome(), Outcome::bad_argument);
    EXPECT_THAT(error.report().attempts, testing::IsEmpty());
    return error.what();
  }

  /// What the stand-in receives for a parameter of this type.
  template <class T>
  std::vector<T> received(const std::string& type, const Argument& given) {
    std::vector<T> got;
    const auto keep = [&](const Dims&, std::span<const MutableView> all) {
      got.assign(all[0].data<T>(), all[0].data<T>() + all[0].size());
    };
    Kernel("kernel void k(" + type + " value) {}", "k", {.stand_in = keep})(runtime, {{1}},
                                                                            {given});
    return got;
  }

  Runtime runtime{{.backend = "cpu", .strict = true, .log_level = LogLevel::off}};
  const Kernel twice{twice_source, "twice", {.stand_in = twice_on_host}};
  const std::vector<int> x = counting<int>(6);
  std::vector<int> y = std::vector(6, 100);
};

TEST_F(Arguments, TheCallersArrayIsUpdatedAndAnOutputStartsAsZeros) {
  EXPECT_THAT(story(twice(runtime, {{6}}, {x, y, 1}).report), ElementsAre("cpu:0 stand-in ok"));
  EXPECT_THAT(y, ElementsAre(101, 103, 105, 107, 109, 111));
  const Launch done = twice(runtime, {{4}}, {x, Output({2, 3}, DType::i32), 1});
  EXPECT_EQ(done.report.kernel, "twice");
  EXPECT_EQ(done.outputs.at(0).shape(), (Dims{2, 3}));
  EXPECT_THAT(done.outputs.at(0).values<int>(), ElementsAreArray({1, 3, 5, 7, 0, 0}));
}

TEST_F(Arguments, NoWorkItemsRunNothing) {
  EXPECT_THAT(twice(runtime, {{0}}, {x, Output({3}, DType::i32), 1}).outputs.at(0).values<int>(),
              ElementsAreArray({0, 0, 0}));
}

TEST_F(Arguments, AWrongCountOrKindNamesTheParameter) {
  const std::vector<float> floats(6);
  const std::vector<int> fixed(6);
  EXPECT_THAT(refusal(twice, {{6}}, {x, y}), HasSubstr("nothing was given for 'offset'"));
  EXPECT_THAT(refusal(twice, {{6}}, {x, y, 1, 2}),
              HasSubstr("3 arguments (x, y, offset), and got 4"));
  EXPECT_THAT(refusal(twice, {{6}}, {floats, y, 1}),
              testing::ContainsRegex("'x'.*i32, and got f32"));
  EXPECT_THAT(refusal(twice, {{6}}, {1, y, 1}), testing::ContainsRegex("'x'.*got a number"));
  EXPECT_THAT(refusal(twice, {{6}}, {x, fixed, 1}), testing::ContainsRegex("'y'.*read-only"));
  EXPECT_THAT(refusal(twice, {{6}}, {x, runtime.upload(x), 1}),
              testing::ContainsRegex("'y'.*resident"));
  EXPECT_THAT(refusal(twice, {{6}}, {x, y, x}), testing::ContainsRegex("'offset'.*array of i32"));
  EXPECT_THAT(refusal(twice, {{6}}, {x, y, Local{4}}), testing::ContainsRegex("'offset'.*a Local"));
  EXPECT_THAT(refusal(twice, {{6}}, {ArrayView(nullptr, Layout(DType::i32, {6})), y, 1}),
              testing::ContainsRegex("'x'.*null"));
  EXPECT_THAT(y, Each(100));
}

TEST_F(Arguments, NumbersAreConvertedIfTheyFit) {
  EXPECT_THAT(received<std::uint8_t>("uchar", 255), ElementsAre(255));
  EXPECT_THAT(received<int>("int", -3.0), ElementsAre(-3));
  EXPECT_THAT(received<float>("float", 7), ElementsAre(7));
  EXPECT_THAT(received<std::uint64_t>("ulong", ~std::uint64_t{0}), ElementsAre(~std::uint64_t{0}));
  EXPECT_THAT(received<std::complex<float>>("float2", std::complex(1.0, 2.0)),
              ElementsAre(std::complex(1.F, 2.F)));
  EXPECT_THAT(received<float>("float3", std::vector{1, 2, 3}), ElementsAre(1, 2, 3));
  EXPECT_THAT(received<double>("double", reduce(runtime, Reduction::sum, x)), ElementsAre(15));
  const std::vector<std::pair<std::string, Argument>> misfits{{"uchar", 256},
                                                              {"uint", -1},
                                                              {"int", 0.5},
                                                              {"long", 0x1p63},
                                                              {"int", std::nan("")},
                                                              {"float", 1e39},
                                                              {"float", std::complex(1.0, 2.0)},
                                                              {"float4", 1}};
  for (const auto& [type, value] : misfits) {
    EXPECT_THAT(refusal(Kernel("kernel void k(" + type + " value) {}", "k"), {{1}}, {value}),
                HasSubstr("'value'"))
        << type;
  }
}

TEST_F(Arguments, SizesAreChecked) {
  EXPECT_THAT(refusal(twice, {}, {x, y, 1}), HasSubstr("1 to 3 dimensions"));
  EXPECT_THAT(refusal(twice, {{1, 1, 1, 1}}, {x, y, 1}), HasSubstr("1 to 3 dimensions"));
  EXPECT_THAT(refusal(twice, {{-1}}, {x, y, 1}), HasSubstr("below 0"));
  EXPECT_THAT(refusal(twice, {{1LL << 40, 1LL << 40}}, {x, y, 1}), HasSubstr("more than"));
  EXPECT_THAT(refusal(twice, {{6}, {4}}, {x, y, 1}), HasSubstr("does not divide"));
  EXPECT_THAT(refusal(twice, {{6}, {0}}, {x, y, 1}), HasSubstr("below 1"));
  EXPECT_THAT(refusal(twice, {{6}, {2, 1}}, {x, y, 1}), HasSubstr("dimensions"));
  const Kernel fixed(
      "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(local int* s) {}", "k");
  EXPECT_THAT(refusal(fixed, {{8}, {2}}, {Local{1}}), HasSubstr("reqd_work_group_size"));
  EXPECT_THAT(refusal(fixed, {{8}}, {Local{}}), HasSubstr("'s'"));
  EXPECT_THAT(refusal(fixed, {{8}}, {Local{.per_item = 1LL << 62}}), HasSubstr("at most"));
}

TEST_F(Arguments, ViewsWithGapsAreReadAndWrittenInCOrder) {
  twice(runtime, {{3}}, {ArrayView(&x[5], {3}, {-2}), MutableView(y.data(), {3}, {2}), 0});
  EXPECT_THAT(y, ElementsAre(110, 100, 106, 100, 102, 100));
}

TEST_F(Arguments, AnArrayMayBePassedTwiceButNotOverlapInPart) {
  twice(runtime, {{6}}, {y, y, 0});
  EXPECT_THAT(y, Each(300));
  EXPECT_THAT(refusal(twice, {{5}}, {std::span(y).first(5), std::span(y).last(5), 0}),
              HasSubstr("overlaps part of 'x'"));
  EXPECT_THAT(refusal(twice, {{6}}, {x, MutableView(y.data(), {6}, {0}), 0}),
              HasSubstr("broadcast"));
}

TEST_F(Arguments, WhatAStandInThrowsReachesTheCallerWhoseArraysAreAsTheyWere) {
  const Kernel kernel(twice_source, "twice", {.stand_in = [](const Dims& global, auto all) {
                        twice_on_host(global, all);
                        throw std::domain_error("no");
                      }});
  EXPECT_THROW(kernel(runtime, {{6}}, {x, y, 1}), std::domain_error);
  EXPECT_THAT(y, Each(100));
}

TEST_F(Arguments, ABadSourceNameOrOptionIsRefusedAtOnce) {
  const auto message = [](std::string_view source, const KernelOptions& options = {}) {
    return std::string(error_of([&] { Kernel(source, "twice", options); }).what());
  };
  EXPECT_THAT(message("kernel void other() {}"), HasSubstr("other"));
  EXPECT_THAT(message("\n\n#error stop here"), testing::ContainsRegex(":3: .*stop here"));
  EXPECT_THAT(message(twice_source, {.tolerance = -1}), HasSubstr("tolerance"));
  EXPECT_THAT(message(twice_source, {.example = {{{{6}}, {x, 1, 1}}}}),
              testing::ContainsRegex("example.*'y'"));
}

}  // namespace
}  // namespace locum::test
