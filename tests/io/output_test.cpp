// Output files, and .npy in both directions.
#include <cmath>
#include <numeric>

#include "files.hpp"
#include "io/npy.hpp"
#include "io/output_file.hpp"

namespace locum::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::HasSubstr;
using Npy = WithFolder;
using Output = WithFolder;

TEST_F(Npy, ReadsEveryVersionAndByteOrder) {
  for (const char version : {'\1', '\2', '\3'}) {
    const auto file = save(npy("'>i2'", "(2L,)", "\x01\x02\xff\xfe", false, version));
    EXPECT_EQ(elements<std::int16_t>(read_array(file).values),
              (std::vector<std::int16_t>{258, -2}));
  }
  const Array scalar = read_array(save(npy("'>c8'", "()", "\x3f\x80\0\0\xc0\0\0\0"s))).values;
  EXPECT_EQ(scalar.rank(), 0U);
  EXPECT_EQ(scalar.values<std::complex<float>>()[0], std::complex<float>(1, -2));
}

TEST_F(Npy, WidensHalfAndBool) {
  const auto halves = bytes_of<std::uint16_t>({0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00});
  const Series series = read_series(save(npy("'<f2'", "(6,)", halves)), {});
  const auto values = elements<float>(series.values);
  EXPECT_EQ(std::vector(values.begin(), values.end() - 1),
            (std::vector<float>{1, -2.5, 0x1p-24, 65504, -INFINITY}));
  EXPECT_TRUE(std::isnan(values.back()));
  EXPECT_EQ(series.gaps, 2);
  EXPECT_EQ(elements<std::uint8_t>(read_array(save(npy("'|b1'", "(3,)", "\0\1\2"s))).values),
            (std::vector<std::uint8_t>{0, 1, 1}));
}

TEST_F(Npy, ReadsEitherOrder) {
  const std::string data = bytes_of({1.0, 2.0, 3.0, 4.0, 5.0, 6.0});
  const std::string c_order = save(npy("'<f8'", "(2, 3)", data), "c");
  const std::string fortran = save(npy("'<f8'", "(2, 3)", data, true), "f");
  EXPECT_EQ(elements(read_array(fortran).values), (std::vector<double>{1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(elements(read_series(c_order, "2").values), (std::vector<double>{2, 5}));
  EXPECT_EQ(elements(read_series(fortran, "2").values), (std::vector<double>{3, 4}));
  EXPECT_THAT(error_of([&] { read_series(c_order, {}); }), HasSubstr("from 1 to 3"));
  EXPECT_THAT(error_of([&] { read_series(c_order, "4"); }), HasSubstr("no column \"4\""));
}

TEST_F(Npy, RefusesByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {npy("'|O'", "(1,)", ""), "Python objects"},
      {npy("'<U4'", "(1,)", ""), "strings"},
      {npy("[('a', '<f8')]", "(1,)", ""), "structured records"},
      {npy("'<f16'", "(1,)", ""), "long double"},
      {npy("'<f8'", "(99999999999999,)", "12345678"), "but 8 follow"},
      {npy("'<f8'", "(4294967296, 4294967296)", ""), "past 2^63 bytes"},
      {npy("'<f8', 'unit': 'm'", "(1,)", "12345678"), "damaged"},
      {npy("'<f8'", "(1,,)", "12345678"), "damaged"},
      {npy("'<f8'", "(-1,)", ""), "damaged"},
      {npy("'<f8'", "(1,1,1,1,1,1,1,1,1)", ""), "more than 8 dimensions"},
      {npy("'<f8'", "(1,)", "", false, 4), "version 4.0"},
      {npy("'<f8'", "(1,)", "").substr(0, 20), "ends inside its .npy header"}};
  for (const auto& refused : cases) {
    EXPECT_THAT(error_of([&] { read_array(save(refused.first)); }), HasSubstr(refused.second));
  }
}

TEST_F(Npy, WritesTheBytesThatNumPyDoes) {
  const std::vector<std::int16_t> values{1, 2, 3, 4};
  OutputFile file(path("out"));
  write_npy(file, ArrayView(values.data(), {2, 2}, {1, 2}));
  file.commit();
  std::string header =
      "\x93NUMPY\1\0\x76\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }"s;
  header.resize(127, ' ');
  EXPECT_EQ(load("out"), header + "\n" + bytes_of<std::int16_t>({1, 3, 2, 4}));
}

TEST_F(Npy, ReadsBackALargeArrayAndOneOfItsColumns) {
  Array array(DType::u32, {20'000, 3});
  std::iota(array.values<std::uint32_t>().begin(), array.values<std::uint32_t>().end(), 0U);
  OutputFile file(path("out"));
  write_npy(file, array);
  file.commit();
  EXPECT_EQ(elements<std::uint32_t>(read_array(path("out")).values),
            elements<std::uint32_t>(array));
  std::vector<std::uint32_t> last;
  for (std::uint32_t value = 2; value < 60'000; value += 3) last.push_back(value);
  EXPECT_EQ(elements<std::uint32_t>(read_series(path("out"), "3").values), last);
}

TEST_F(Output, ReplacesAFileOnlyAtCommitAndKeepsItsPermissions) {
  fs::permissions(save("old"), fs::perms::owner_all);
  const fs::perms permissions = fs::status(path("data")).permissions();
  const std::string large(200'000, 'x');
  OutputFile(path("data")).write(large);
  EXPECT_EQ(file_count(), 1);

  OutputFile file(path("data"));
  file.write("a");
  file.write(large);
  file.write("b");
  EXPECT_EQ(load("data"), "old");
  file.commit();
  EXPECT_EQ(load("data"), "a" + large + "b");
  EXPECT_EQ(fs::status(path("data")).permissions(), permissions);
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Output, CommitsSeveralTogetherOrPutsTheOldOnesBack) {
  save("old");
  for (const bool blocked : {true, false}) {
    {
      OutputFile replacing(path("data"));
      OutputFile fresh(path("fresh"));
      OutputFile last(path("last"));
      const std::array files{&replacing, &fresh, &last};
      for (OutputFile* file : files) file->write("new");
      if (blocked) {
        fs::create_directory(path("last"));
        EXPECT_THROW(OutputFile::commit_together(files), std::system_error);
        fs::remove(path("last"));
      } else {
        OutputFile::commit_together(files);
      }
    }
    EXPECT_EQ(load("data"), blocked ? "old" : "new");
    EXPECT_EQ(file_count(), blocked ? 1 : 3);
  }
}

TEST_F(Output, RefusesAtOnceAPlaceThatCannotBeWritten) {
  EXPECT_THAT(error_of([&] { OutputFile file(path("absent/out")); }), HasSubstr("No such file"));
  EXPECT_THAT(error_of([&] { OutputFile file(path("")); }), HasSubstr("Is a directory"));
  EXPECT_THAT(error_of([&] { OutputFile file(""); }), HasSubstr("empty name"));
}

}  // namespace
}  // namespace locum::cli
