// Each command's flags and function. main.cpp fills in the flags.
#pragma once

#include "commands/context.hpp"

namespace locum::cli {

ExitStatus list_devices(Context& context, bool json);
ExitStatus examine_devices(Context& context, bool json);
ExitStatus tune_devices(Context& context, const TuneOptions& flags);

struct ReductionFlags {
  ReduceOptions options(const Context& context) const;
  /// Unless there is just one axis, which is in the options.
  std::optional<Dims> several_axes() const;

  std::vector<std::int64_t> axes;
  bool skip_nan = false;
  std::int64_t ddof = 0;
};

struct EvalFlags {
  std::vector<std::string> words;  ///< The expression, and then each NAME=FILE.
  std::optional<std::string> reduction;
  ReductionFlags how;
  std::optional<std::string> out;
};

ExitStatus eval(Context& context, const EvalFlags& flags);

struct ReduceFlags {
  std::string operation;
  std::string file;
  std::optional<std::string> second_file;
  ReductionFlags how;
  std::optional<std::string> out;
};

ExitStatus reduce_files(Context& context, const ReduceFlags& flags);

struct GemmFlags {
  std::string a;
  std::string b;
  std::optional<std::string> c;
  std::string trans_a = "n";
  std::string trans_b = "n";
  std::string alpha = "1";
  std::optional<std::string> beta;
  std::optional<std::string> out;
};

ExitStatus multiply(Context& context, const GemmFlags& flags);

struct AnomalyFlags {
  std::string file;
  std::vector<std::string> columns;
  std::optional<std::int64_t> top;
  std::optional<std::string> normal_until;  ///< A row, or a time.
  std::optional<std::string> out;
  std::optional<std::string> plot;
  bool json = false;
};

ExitStatus find_anomalies(Context& context, const AnomalyFlags& flags);

struct ProfileFlags {
  std::string file;
  std::string window;  ///< Rows, or a duration.
  std::vector<std::string> columns;
  std::int64_t neighbors = 1;
  std::optional<std::string> against;
  std::optional<std::string> against_column;
  std::optional<std::int64_t> exclusion;
  std::optional<std::string> dtype;
  bool raw = false;
  bool left_right = false;
  std::optional<std::int64_t> motifs;
  std::optional<std::int64_t> discords;
  bool chains = false;
  std::optional<std::int64_t> regimes;
  std::optional<std::string> out;
  std::optional<std::string> plot;
  bool json = false;
};

ExitStatus profile(Context& context, const ProfileFlags& flags);

struct SearchFlags {
  std::string file;
  std::optional<std::string> query;
  std::optional<std::string> at;  ///< A row, or a time.
  std::string window;
  std::optional<std::string> column;
  std::optional<std::string> query_column;
  std::optional<std::int64_t> top;
  std::optional<std::string> spacing;  ///< Rows, or a duration.
  std::optional<std::string> within;
  bool raw = false;
  std::optional<std::string> out;
  std::optional<std::string> plot;
  bool json = false;
};

ExitStatus find_matches(Context& context, const SearchFlags& flags);

struct WatchFlags {
  std::string file = "-";
  std::string window;                  ///< Rows, or a duration.
  std::optional<std::string> history;  ///< Likewise.
  std::optional<std::string> column;
  bool raw = false;
  bool json = false;
};

ExitStatus watch(Context& context, const WatchFlags& flags);

}  // namespace locum::cli
