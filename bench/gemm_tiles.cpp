// Searches for GEMM's tile sizes on the OpenCL device that LOCUM_BACKEND names.
//
//   locum_gemm_tiles TYPE N [CANDIDATE...]
//
// A candidate is a value of LOCUM_GEMM_TILES, and by default a grid of them is tried. One counts
// only if the device builds it, it passes the proofs, and its N x N product is right. The winner
// belongs in plugins/opencl/gemm/shapes.cpp.
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <future>

#include "gemm_problem.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/processor.hpp"

namespace locum::bench {
namespace {

std::vector<std::string> grid() {
  std::vector<std::string> candidates;
  for (const char* variant : {"mma", "tuned"}) {
    for (const char* group :
         {"32,32", "64,64", "64,128", "128,64", "128,128", "128,256", "256,128"}) {
      for (const int depth : {8, 16}) {
        for (const char* item : {"4,4", "4,8", "8,8", "8,16", "16,8"}) {
          candidates.push_back(detail::concat(variant, ':', group, ',', depth, ',', item));
        }
      }
    }
  }
  return candidates;
}

class Trial {
 public:
  /// A runtime's workers get the environment as it is now.
  Trial(const std::string& candidate, const GemmProblem& problem)
      : candidate_(candidate),
        variant_(candidate.substr(0, candidate.find(':'))),
        problem_(problem),
        runtime_(
            (setenv("LOCUM_GEMM_TILES", candidate.c_str(), 1),
             RuntimeOptions{.strict = true, .log_level = LogLevel::off, .variant = variant_})) {}

  /// Builds, proves and checks. Trials may do this side by side.
  void prepare(const Array& a, const Array& b) try {
    operands_ = {runtime_.upload(a), runtime_.upload(b)};
    if (!problem_.is_product(a, b, multiply().view())) refusal_ = "the product is wrong";
  } catch (const Error& error) {
    refusal_ = error.what();
  }

  /// Operations a second, or 0 if it is refused.
  double measure() try {
    std::vector<double> times;
    for (int call = 0; call < 9 && refusal_.empty(); ++call)
      times.push_back(multiply().report().seconds);
    std::ranges::sort(times);
    return times.empty() ? 0 : problem_.operations() / times[times.size() / 2];
  } catch (const Error& error) {
    refusal_ = error.what();
    return 0;
  }

  const std::string& candidate() const { return candidate_; }
  const std::string& refusal() const { return refusal_; }

 private:
  Resident multiply() {
    const Resident product = gemm(runtime_, operands_[0], operands_[1]);
    if (product.report().variant != variant_) throw Error(Outcome::unsupported, "not offered");
    return product;
  }

  std::string candidate_;
  std::string variant_;
  GemmProblem problem_;
  Runtime runtime_;
  std::vector<Resident> operands_;
  std::string refusal_;
};

bool search(const GemmProblem& problem, std::span<const std::string> candidates) {
  const Array a = problem.make_a();
  const Array b = problem.make_b();
  std::pair<double, std::string> best;
  while (!candidates.empty()) {
    const std::size_t count =
        std::min<std::size_t>(candidates.size(), std::min(os::usable_cores(), 16));
    std::deque<Trial> trials;
    for (const std::string& candidate : candidates.first(count))
      trials.emplace_back(candidate, problem);
    candidates = candidates.subspan(count);
    std::vector<std::future<void>> preparing;
    preparing.reserve(count);
    for (Trial& trial : trials) {
      preparing.push_back(std::async(std::launch::async, [&] { trial.prepare(a, b); }));
    }
    for (auto& one : preparing) one.get();
    for (Trial& trial : trials) {
      const double rate = trial.measure();
      best = std::max(best, {rate, trial.candidate()});
      std::printf("%-24s %10.1f GFLOP/s  %.300s\n", trial.candidate().c_str(), rate / 1e9,
                  trial.refusal().c_str());
    }
    std::fflush(stdout);
  }
  if (best.first > 0) std::printf("best: %s\n", best.second.c_str());
  return best.first > 0;
}

}  // namespace
}  // namespace locum::bench

int main(int argc, char** argv) try {
  using namespace locum;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::int64_t n = words.size() < 2 ? 0 : std::strtoll(words[1].c_str(), nullptr, 10);
  for (const DType type : {DType::f32, DType::f64, DType::c64, DType::c128}) {
    if (n <= 0 || words[0] != to_string(type)) continue;
    const auto asked = std::span(words).subspan(2);
    return bench::search({type, n, n, n}, asked.empty() ? bench::grid() : asked) ? 0 : 1;
  }
  std::fputs("usage: locum_gemm_tiles f32|f64|c64|c128 N [VARIANT:A,B,DEPTH,DOWN,ACROSS...]\n",
             stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
