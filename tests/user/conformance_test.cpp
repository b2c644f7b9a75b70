// The language and its built-in functions, as compiled for the CPU, against PoCL.
#include <bit>
#include <cmath>
#include <map>
#include <random>
#include <sstream>

#include "builtins.cl.hpp"
#include "groups.cl.hpp"
#include "language.cl.hpp"
#include "plain_opencl.hpp"
#include "support/harness.hpp"

namespace locum::test {
namespace {

constexpr std::int64_t item_count = 512;
constexpr std::int64_t slot_count = 140;  // SLOTS in CMakeLists.txt.

/// The first work-items have every pair of integers at the edges of their types.
Problem recording_problem() {
  constexpr std::array<std::int64_t, 16> edges{
      0,   1,     -1,    2,         33,        -7,         127,       -128,
      255, 32767, 65535, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
  Array in(DType::i64, {item_count, 3});
  const std::span<std::int64_t> numbers = in.values<std::int64_t>();
  std::ranges::generate(numbers, std::mt19937_64(7));
  for (std::size_t i = 0; i < 256; ++i) {
    numbers[3 * i] = edges.at(i % 16);
    numbers[3 * i + 1] = edges.at(i / 16);
    numbers[3 * i + 2] = edges.at((i + i / 16 * 5) % 16);
  }
  Array out(DType::i64, {item_count, slot_count, 2});
  std::ranges::fill(out.values<std::int64_t>(), 0);
  Problem problem{.options = {{item_count}, {8}}, .output = 1};
  problem.operands.emplace_back(std::move(in));
  problem.operands.emplace_back(std::move(out));
  return problem;
}

/// OpenCL allows up to 16 units in the last place, and some functions any error near a zero.
bool records_agree(std::int64_t kind, std::int64_t ours, std::int64_t theirs) {
  if (ours == theirs || kind == 0) return ours == theirs;
  const auto x = std::bit_cast<double>(ours);
  const auto y = std::bit_cast<double>(theirs);
  if (!std::isfinite(x) || !std::isfinite(y)) return std::isnan(x) && std::isnan(y);
  return std::abs(x - y) <= (kind == 1 ? 0x1p-19 : 0x1p-48) * std::max(std::abs(y), 0.01);
}

void expect_as_on_pocl(PlainOpenCL& pocl, const std::string& name, locum_compiled_kernel compiled) {
  Problem theirs = recording_problem();
  pocl.run(name, theirs);
  Problem ours = recording_problem();
  const std::array arguments{std::get<Array>(ours.operands[0]).view().data(),
                             std::get<Array>(ours.operands[1]).view().data()};
  const locum_group_range range{
      sizeof(range), 1, {item_count, 1, 1}, {8, 1, 1}, 0, item_count / 8, arguments.data()};
  ASSERT_STREQ(compiled(&range), nullptr);

  const auto got = ours.array(1).values<std::int64_t>();
  const auto wanted = theirs.array(1).values<std::int64_t>();
  ASSERT_NE(wanted[0], 0);
  ASSERT_EQ(wanted[2 * slot_count - 2], 0) << "there are too few slots";
  std::map<std::int64_t, std::string> first_by_line;
  for (std::size_t i = 0; i < got.size(); i += 2) {
    if (got[i] == wanted[i] && records_agree(got[i] % 4, got[i + 1], wanted[i + 1])) continue;
    std::ostringstream text;
    text << "item " << i / 2 / slot_count << " has " << got[i + 1] << " ("
         << std::bit_cast<double>(got[i + 1]) << ") for " << wanted[i + 1] << " ("
         << std::bit_cast<double>(wanted[i + 1]) << ")";
    first_by_line.emplace(wanted[i] / 4, text.str());
  }
  for (const auto& [line, text] : first_by_line)
    ADD_FAILURE() << name << ", line " << line << ": " << text;
}

TEST(Conformance, OfTheLanguage) {
  PlainOpenCL pocl("Portable", locum_compiled::source_of_scalars());
  expect_as_on_pocl(pocl, "scalars", locum_compiled::run_scalars);
  expect_as_on_pocl(pocl, "vectors", locum_compiled::run_vectors);
  expect_as_on_pocl(pocl, "structures", locum_compiled::run_structures);
}

TEST(Conformance, OfFunctionsOnNumbers) {
  PlainOpenCL pocl("Portable", locum_compiled::source_of_integers());
  expect_as_on_pocl(pocl, "integers", locum_compiled::run_integers);
  expect_as_on_pocl(pocl, "floats", locum_compiled::run_floats);
  expect_as_on_pocl(pocl, "doubles", locum_compiled::run_doubles);
  expect_as_on_pocl(pocl, "geometry", locum_compiled::run_geometry);
}

TEST(Conformance, OfGroups) {
  PlainOpenCL pocl("Portable", locum_compiled::source_of_barriers());
  expect_as_on_pocl(pocl, "barriers", locum_compiled::run_barriers);
  expect_as_on_pocl(pocl, "barriers_in_loops", locum_compiled::run_barriers_in_loops);
  expect_as_on_pocl(pocl, "atomics", locum_compiled::run_atomics);
}

}  // namespace
}  // namespace locum::test
