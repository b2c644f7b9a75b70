// A user's stencil on resident arrays, beside the same source launched through plain OpenCL.
//   LOCUM_BACKEND=opencl:gpu locum_own_stencil NAME [SIDE]
// NAME is part of the device's name. Each side waits for every launch, and plain OpenCL gets the
// best of several group sizes.
#include <cstdio>
#include <random>

#include "expected.hpp"
#include "median.hpp"
#include "user/plain_opencl.hpp"

namespace {

using namespace locum;

test::Problem random_plate(int side) {
  test::Problem problem{.options = {{side, side}}, .output = 1};
  Array plate(DType::f32, {side, side});
  std::minstd_rand random(1);
  for (float& value : plate.values<float>())
    value = std::uniform_real_distribution<float>()(random);
  problem.operands.emplace_back(std::move(plate));
  problem.operands.emplace_back(Array(DType::f32, {side, side}));
  problem.operands.emplace_back(side);
  problem.operands.emplace_back(side);
  return problem;
}

void choose_best_group(test::PlainOpenCL& plain, test::Problem& problem) {
  std::pair<double, Dims> best{1e9, {}};
  for (const Dims& group :
       {Dims{}, Dims{16, 16}, Dims{32, 8}, Dims{64, 4}, Dims{128, 2}, Dims{256, 1}}) {
    if (!group.empty() && problem.options.global[0] % group[0] != 0) continue;
    problem.options.local = group;
    plain.upload("stencil", problem);
    const double seconds = bench::median_seconds(41, [&] { plain.launch(); });
    std::printf("plain, groups of %s: %.1f us\n", to_string(group).c_str(), seconds * 1e6);
    if (seconds < best.first) best = {seconds, group};
  }
  problem.options.local = best.second;
  plain.upload("stencil", problem);
}

void compare(const std::string& name, int side) {
  const test::Example& stencil = test::example("stencil");
  test::Problem problem = random_plate(side);
  test::PlainOpenCL plain(name, stencil.source);
  choose_best_group(plain, problem);

  Runtime runtime({.strict = true});
  const Kernel kernel = detail::compiled_kernel(stencil.source, "stencil", stencil.compiled);
  const Resident plate = runtime.upload(problem.array(0));
  const auto launch = [&] {
    Launch done =
        kernel(runtime, {{side, side}}, {plate, Output(plate.shape(), DType::f32), side, side});
    bench::Expected{"opencl", "tuned"}.check(done.report);
    if (done.report.devices.at(0).name != plain.device_name())
      throw bench::Wrong("the devices differ");
    return done;
  };
  plain.launch();
  plain.download(problem);
  if (!std::ranges::equal(launch().outputs.at(0).values<float>(),
                          problem.array(1).values<float>())) {
    throw bench::Wrong("the results differ");
  }
  for (int turn = 0; turn < 5; ++turn) {
    const double theirs = bench::median_seconds(41, [&] { plain.launch(); });
    const double ours = bench::median_seconds(41, launch);
    std::printf("%s, %d x %d: plain %.1f us, locum %.1f us, ratio %.3f\n",
                plain.device_name().c_str(), side, side, theirs * 1e6, ours * 1e6, theirs / ours);
  }
}

}  // namespace

int main(int count, char** words) try {
  if (count < 2) throw std::invalid_argument("usage: locum_own_stencil NAME [SIDE]");
  compare(words[1], count > 2 ? std::stoi(words[2]) : 16384);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
