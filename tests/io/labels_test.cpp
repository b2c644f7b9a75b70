// The times or labels beside a series, and the warnings of uneven times.
#include "files.hpp"
#include "io/times.hpp"

namespace locum::cli {
namespace {

using LabelsRead = WithFolder;

TEST(Labels, ReadBackInAnyOrder) {
  std::vector<std::string> given;
  Labels labels;
  for (int row = 0; row < 300; ++row) {
    labels.push_back(
        given.emplace_back(row % 9 == 0 ? "" : std::string(row, 'x') + std::to_string(row / 2)));
  }
  for (const int step : {1, 299, 131}) {
    for (int turn = 0; turn < 300; ++turn)
      ASSERT_EQ(labels[turn * step % 300], given[turn * step % 300]);
  }
}

TEST_F(LabelsRead, AreTheLikeliestColumnAsTyped) {
  for (const auto& [text, name, label] : std::vector<std::array<std::string, 3>>{
           {"site,when,v\nx,2024-03-01T10:00Z,1\n", "when", "2024-03-01T10:00Z"},
           {"Date;Time;v\n01.03.2024;17:30;1,5\n", "Date Time", "01.03.2024 17:30"},
           {"id,Time (s),v\na,0.50,1\n", "Time (s)", "0.50"},
           {"v,who\n1,\"Smith, J\"\n", "who", "Smith, J"},
           {"Day,Year,Month,Hour,v\n9,2024,3,5,1\n", "Year Month Day Hour", "2024-03-09 05:00"},
           {"Month,Day,Hour,Minute,v\n1,2,3,30,1\n", "Month Day Hour Minute", "01-02 03:30"},
           {"u,v\n1,2\n", "", ""}}) {
    const Labels labels = read_series(save(text), "v").labels;
    EXPECT_EQ(labels.name, name);
    EXPECT_EQ(labels.empty() ? "" : labels[0], label);
  }
}

TEST(Times, AreReadInTheFormsOfIso8601) {
  for (const char* text : {"2024-03-01", "2024-03", "20240301T000000Z", "2024-03-01 01:30+01:30",
                           "2024-02-29T19:00:00,0-05", "2024-02-29T24:00"}) {
    EXPECT_EQ(parse_time(text).value_or(Time()).seconds, 1709251200) << text;
  }
  EXPECT_DOUBLE_EQ(parse_time("2024-03-01 00:00:00.25").value_or(Time()).fraction, 0.25);
  for (const char* text :
       {"", "2023-02-29", "01/03/2024", "2024-03-01T25:00", "2024-03-01 x", "2024-3-1"}) {
    EXPECT_FALSE(parse_time(text)) << text;
  }
}

TEST_F(LabelsRead, WarnOfEachKindOfUnevenTime) {
  const auto warnings = [&](const std::string& prefix, std::initializer_list<const char*> times) {
    std::string text = "time,v\n";
    for (const char* time : times) text += prefix + time + ",1\n";
    return read_series(save(text), {}).warnings;
  };
  using testing::HasSubstr;
  EXPECT_THAT(
      warnings("2024-03-01 10:", {"00", "20", "25", "25", "30", "35", "30", "35", "50"}),
      testing::ElementsAre(HasSubstr("2 jumps, the first on line 3 (the usual step is 5 min)"),
                           HasSubstr("1 repeat, on line 5"), HasSubstr("1 reversal, on line 8")));
  EXPECT_THAT(warnings("2023-", {"01-31", "02-28", "03-31", "04-30"}), testing::IsEmpty());
  EXPECT_THAT(warnings("2024-03-31T", {"00:00+01:00", "01:00+01:00", "03:00+02:00"}),
              testing::IsEmpty());
}

}  // namespace
}  // namespace locum::cli
