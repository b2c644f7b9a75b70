// The command line. Only this file knows CLI11.
#include <CLI/CLI.hpp>
#include <charconv>
#include <sstream>

#include "commands/commands.hpp"
#include "commands/time_flags.hpp"
#include "locum/text.hpp"
#include "platform/files.hpp"
#include "platform/paths.hpp"
#include "platform/streams.hpp"

namespace locum::cli {
namespace {

/// Decimal digits only: CLI11 would read "010" as eight, and let a huge number saturate.
CLI::Validator whole_number(std::int64_t least, std::int64_t most, const std::string& range) {
  const auto rewrite = [=](std::string& text) -> std::string {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
      return "'" + text + "' is not a whole number from " + range;
    }
    text = std::to_string(value);
    return {};
  };
  return {rewrite, ""};
}

/// --json takes standard output, as an output named "-" does.
std::optional<std::string> stream_for(bool json) {
  return json ? std::optional<std::string>("-") : std::nullopt;
}

Paths paths_of(bool json) { return {{}, {stream_for(json)}}; }
Paths paths_of(const TuneOptions&) { return {}; }
Paths paths_of(const ProfileFlags& f) {
  return {{f.file, f.against}, {f.out, f.plot, stream_for(f.json)}};
}
Paths paths_of(const SearchFlags& f) {
  return {{f.file, f.query}, {f.out, f.plot, stream_for(f.json)}};
}
Paths paths_of(const WatchFlags& f) { return {{f.file}, {stream_for(true)}}; }
Paths paths_of(const AnomalyFlags& f) { return {{f.file}, {f.out, f.plot, stream_for(f.json)}}; }
Paths paths_of(const GemmFlags& f) { return {{f.a, f.b, f.c}, {f.out}, true}; }
Paths paths_of(const ReduceFlags& f) { return {{f.file, f.second_file}, {f.out}, true}; }

Paths paths_of(const EvalFlags& flags) {
  Paths paths{{}, {flags.out}, true};
  for (std::size_t at = 1; at < flags.words.size(); ++at) {
    paths.inputs.emplace_back(flags.words[at].substr(flags.words[at].find('=') + 1));
  }
  return paths;
}

/// Refuses a command line that did not parse, and still writes its report where that is safe.
ExitStatus refuse_usage(const std::vector<std::string>& words, const std::string& kernel,
                        const std::string& message) {
  CommonFlags flags;
  Paths others;  // Any other word may be a file.
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string value = words[at].substr(words[at].find('=') + 1);
    if (words[at].starts_with("--report=")) {
      flags.report = value;
    } else if (at > 0 && words[at - 1] == "--report" && !words[at].starts_with("--")) {
      flags.report = words[at];
    } else if (words[at] != "-") {
      others.inputs.insert(others.inputs.end(), {words[at], value});
    }
  }
  // In "profile --report in.csv", the report's name was forgotten.
  if (flags.report && !flags.report->ends_with(".json") &&
      os::is_plain_file(os::to_path(*flags.report))) {
    flags.report.reset();
  }
  return Context::refuse_usage(flags, kernel, others, message + "; see locum --help");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "locum " + std::string(version()));
    app_.require_subcommand(1);
    add_device_commands();
    add_eval();
    add_anomalies();
    add_profile();
    add_search();
    add_watch();
    add_gemm();
    add_reduce();
  }

  int run(std::vector<std::string> words) {
    if (!words.empty()) words.erase(words.begin());
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 takes them from the back.
    } catch (const CLI::Success& help) {
      std::ostringstream text;
      app_.exit(help, text);
      print(text.str());
      return done;
    } catch (const CLI::ParseError& error) {
      const auto unknown = app_.remaining(true);
      return refuse_usage(
          words, kernel_,
          unknown.empty() ? error.what() : "unexpected argument " + unknown.front());
    }
    return start_();
  }

 private:
  template <class Flags, class Function>
  CLI::App& add(const char* name, const char* kernel, const char* help, const Flags& flags,
                Function command) {
    CLI::App& parser = *app_.add_subcommand(name, help);
    parser
        .add_option("--backend", common_.backend,
                    "Devices in order of preference, as LOCUM_BACKEND")
        ->type_name("LIST");
    parser.add_option("--report", common_.report, "Write what was tried, even on failure")
        ->type_name("FILE.json");
    if constexpr (!std::is_same_v<Flags, bool>) add_reading_flags(parser);
    parser.preparse_callback([this, kernel, &flags, command](std::size_t) {
      kernel_ = kernel;
      start_ = [this, &flags, command] {
        return Context::run(common_, kernel_, paths_of(flags),
                            [&](Context& context) { return command(context, flags); });
      };
    });
    return parser;
  }

  void add_reading_flags(CLI::App& parser) {
    ReadOptions& reading = common_.reading;
    const auto separator = [&reading](std::string text) {
      if (text == "tab" || text == "\\t") text = "\t";
      if (text == "space") text = " ";
      if (text.size() != 1 || text.find_first_of("\"\r\n") == 0 || (text[0] & 0x80) != 0) {
        throw CLI::ValidationError("--separator", "give one ASCII character, tab or space");
      }
      reading.separator = text[0];
    };
    const auto decimal = [&reading](const std::string& text) {
      if (text != "." && text != ",") throw CLI::ValidationError("--decimal", "give . or ,");
      reading.decimal = text[0];
    };
    for (CLI::Option* option :
         {add_count(parser, "--skip", reading.skip, "Lines to pass over at the top"),
          parser.add_option("--missing", reading.missing, "A cell that marks a gap; repeatable")
              ->allow_extra_args(false),
          parser
              .add_option_function<std::string>("--separator", separator,
                                                "Between cells: a character, tab or space")
              ->type_name("C"),
          parser
              .add_option_function<std::string>("--decimal", decimal,
                                                "The decimal mark; thousands may then be separated")
              ->type_name("C"),
          parser.add_option("--encoding", reading.encoding, "Such as CP1252 or UTF-16 [UTF-8]")
              ->type_name("NAME")}) {
      option->group("Text tables");
    }
  }

  template <class Number>
  static CLI::Option* add_count(CLI::App& parser, const char* name, Number& value,
                                const char* help) {
    return parser.add_option(name, value, help)
        ->transform(whole_number(0, INT64_MAX, "0 to 2^63"))
        ->type_name("N");
  }

  static CLI::Option* add_window(CLI::App& parser, std::string& value, const char* help) {
    return parser.add_option("--window", value, help)
        ->check([](const std::string& text) { return fault_in_window(text); })
        ->type_name("M|DURATION");
  }

  /// Given once for each column, so that it never takes the file's name for one.
  static CLI::Option* add_columns(CLI::App& parser, std::vector<std::string>& names,
                                  const char* help) {
    return parser.add_option("--column", names, help)->allow_extra_args(false)->type_name("C");
  }

  void add_device_commands() {
    add("devices", "devices", "List the devices, and what could not be loaded", json_, list_devices)
        .add_flag("--json", json_, "Print JSON");
    add("doctor", "doctor", "Test every kernel on every device, for a bug report", json_,
        examine_devices)
        .add_flag("--json", json_, "Print JSON");
    CLI::App& parser = add("tune", "tune", "Find the devices' fastest tile shapes, for later runs",
                           tune_, tune_devices);
    parser.add_option("--seconds", tune_.seconds, "The most time to take in all [60]")
        ->type_name("S");
    parser.add_flag("--from-scratch", tune_.from_scratch,
                    "Test the search: start from the smallest shapes, and keep what it finds");
  }

  void add_reduction_flags(CLI::App& parser, ReductionFlags& flags) {
    constexpr auto axes = static_cast<std::int64_t>(max_rank);
    parser.add_option("--axis", flags.axes, "From 0, or from -1 for the last [the whole array]")
        ->transform(whole_number(-axes, axes, detail::concat(-axes, " to ", axes)))
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N[,N]");
    parser.add_flag("--skip-nan", flags.skip_nan, "Leave out NaN, and a table's empty cells");
    add_count(parser, "--ddof", flags.ddof, "var and std divide by the count less this [0]");
  }

  void add_eval() {
    CLI::App& parser =
        add("eval", "elementwise", "Compute an expression over arrays, in one pass", eval_, eval);
    parser.add_option("EXPRESSION", eval_.words,
                      "Such as 'exp(a)*conj(b)+1j'; then NAME=FILE for each array");
    parser.add_option("--reduce", eval_.reduction, "Reduce it, as locum reduce would")
        ->type_name("OP");
    add_reduction_flags(parser, eval_.how);
    parser.add_option("--out", eval_.out, "Write the result, and do not print it")
        ->type_name("FILE.npy");
    // An expression may start with a minus, even as "-hankel1(0,z)", and so look like a flag.
    parser.allow_extras()->set_help_flag("--help", "Print this help message and exit");
    parser.parse_complete_callback([this, &parser] {
      for (const std::string& word : parser.remaining()) {
        if (word == "-h" && eval_.words.empty()) throw CLI::CallForHelp();
        if (word == "--") continue;
        if (word.starts_with("--")) throw CLI::ExtrasError({word});
        eval_.words.insert(eval_.words.begin(), word);
      }
    });
  }

  void add_anomalies() {
    AnomalyFlags& flags = anomalies_;
    CLI::App& parser = add("anomalies", "anomalies", "Find what is odd, with no window to choose",
                           flags, find_anomalies);
    parser.add_option("FILE", flags.file, "A .npy file or a text table; - for standard input")
        ->required();
    add_columns(parser, flags.columns, "A name, or a number from 1; repeatable [all of numbers]");
    add_count(parser, "--top", flags.top, "List this many, even if they do not stand out");
    parser
        .add_option("--normal-until", flags.normal_until, "All before this is known to be normal")
        ->type_name("ROW|TIME");
    parser.add_option("--out", flags.out, "Write a row for each finding")->type_name("FILE.csv");
    parser.add_option("--plot", flags.plot, "Draw the series, and each finding close up")
        ->type_name("FILE.svg");
    parser.add_flag("--json", flags.json, "Print JSON");
  }

  void add_profile() {
    ProfileFlags& flags = profile_;
    CLI::App& parser = add("profile", "matrix_profile",
                           "Find what repeats, and what is odd, in a series", flags, profile);
    parser.add_option("FILE", flags.file, "A .npy file or a text table; - for standard input")
        ->required();
    add_window(parser, flags.window, "Samples in a pattern, or its duration, such as 1d")
        ->required();
    add_columns(parser, flags.columns, "A name, or a number from 1; repeat it for a joint profile");
    add_count(parser, "--neighbors", flags.neighbors, "Nearest windows to find for each [1]");
    auto* against = parser.add_option("--against", flags.against, "Find neighbours in this file");
    parser.add_option("--against-column", flags.against_column, "Its column")->needs(against);
    add_count(parser, "--exclusion", flags.exclusion, "Ignore neighbours this close [window / 4]")
        ->excludes(against);
    parser
        .add_option("--dtype", flags.dtype, "Convert first; f32 runs on more devices, and faster")
        ->transform(CLI::IsMember({"f32", "f64"}, CLI::ignore_case));
    parser.add_flag("--raw", flags.raw, "Plain Euclidean distance: level and scale matter");
    parser
        .add_flag("--left-right", flags.left_right,
                  "Add the nearest earlier and later windows to --out")
        ->excludes(against);
    add_count(parser, "--motifs", flags.motifs, "Closest pairs to list");
    add_count(parser, "--discords", flags.discords, "Most unusual windows to list");
    parser.add_flag("--chains", flags.chains, "List the longest chain: a pattern that drifts")
        ->excludes(against);
    add_count(parser, "--regimes", flags.regimes, "Cut the series into this many regimes")
        ->excludes(against);
    parser.add_option("--out", flags.out, "Write a row for each window")->type_name("FILE.csv");
    parser.add_option("--plot", flags.plot, "Draw the series and its profile")
        ->type_name("FILE.svg");
    parser.add_flag("--json", flags.json, "Print JSON");
  }

  void add_search() {
    SearchFlags& flags = search_;
    CLI::App& parser =
        add("search", "search", "Find where a pattern occurs in a series", flags, find_matches);
    parser.add_option("FILE", flags.file, "A .npy file or a text table; - for standard input")
        ->required();
    auto* query = parser.add_option("QUERY", flags.query, "A file that holds the pattern");
    auto* at =
        parser.add_option("--at", flags.at, "Or where it starts in FILE: a row from 0, or a time")
            ->type_name("ROW|TIME")
            ->excludes(query);
    at->needs(add_window(parser, flags.window, "And its length, or its duration")->needs(at));
    parser.add_option("--column", flags.column, "A name, or a number from 1");
    parser.add_option("--query-column", flags.query_column, "The query's column")->needs(query);
    add_count(parser, "--top", flags.top, "Matches to list [5, or all with --within]");
    parser
        .add_option("--spacing", flags.spacing, "The least rows, or time, between matches [window]")
        ->type_name("K");
    parser
        .add_option("--within", flags.within, "List only matches at most this far from the pattern")
        ->type_name("DISTANCE");
    parser.add_flag("--raw", flags.raw, "Plain Euclidean distance: level and scale matter");
    parser.add_option("--out", flags.out, "Write a row for each window")->type_name("FILE.csv");
    parser.add_option("--plot", flags.plot, "Draw the series and its matches")
        ->type_name("FILE.svg");
    parser.add_flag("--json", flags.json, "Print JSON");
  }

  void add_watch() {
    WatchFlags& flags = watch_;
    CLI::App& parser =
        add("watch", "stream", "Alert when the latest rows are unlike their past", flags, watch);
    parser.add_option("FILE", flags.file, "A text table to follow as it grows [standard input]");
    add_window(parser, flags.window, "Samples in a pattern, or its duration, such as 1h")
        ->required();
    parser
        .add_option("--history", flags.history,
                    "Rows, or time, to compare with [10000, or 20 windows]")
        ->check([](const std::string& text) { return fault_in_window(text); })
        ->type_name("N|DURATION");
    parser.add_option("--column", flags.column, "A name, or a number from 1");
    parser.add_flag("--raw", flags.raw, "Plain Euclidean distance: level and scale matter");
    parser.add_flag("--json", flags.json, "Print each alert as a line of JSON");
  }

  void add_gemm() {
    GemmFlags& flags = gemm_;
    CLI::App& parser =
        add("gemm", "gemm", "Multiply matrices: alpha op(A) op(B) + beta C", flags, multiply);
    parser.add_option("A", flags.a, "A .npy file or a text table; - for standard input")
        ->required();
    parser.add_option("B", flags.b, "Likewise")->required();
    const CLI::IsMember letters({"n", "t", "c"}, CLI::ignore_case);
    parser.add_option("--trans-a", flags.trans_a, "None, transpose, or conjugate transpose [n]")
        ->transform(letters);
    parser.add_option("--trans-b", flags.trans_b, "Likewise")->transform(letters);
    parser.add_option("--alpha", flags.alpha, "Such as 2 or 1+2j [1]")->type_name("X");
    parser.add_option("--beta", flags.beta, "Likewise [0]")->type_name("X");
    parser.add_option("--c", flags.c, "The matrix that beta multiplies")->type_name("FILE");
    parser.add_option("--out", flags.out, "Write the result, and print nothing")
        ->type_name("FILE.npy");
  }

  void add_reduce() {
    ReduceFlags& flags = reduce_;
    CLI::App& parser = add("reduce", "reduce", "Sum an array, or find its extremes or statistics",
                           flags, reduce_files);
    parser
        .add_option(
            "OP", flags.operation,
            "sum, prod, min, max, argmin, argmax, mean, var, std, norm, any, all, dot or vdot")
        ->required();
    parser.add_option("FILE", flags.file, "A .npy file or a text table; - for standard input")
        ->required();
    parser.add_option("SECOND", flags.second_file, "The other array of dot or vdot");
    add_reduction_flags(parser, flags.how);
    parser.add_option("--out", flags.out, "Write the result, and print nothing")
        ->type_name("FILE.npy");
  }

  CLI::App app_{"Numeric kernels on the best device that works.", "locum"};
  CommonFlags common_;
  std::string kernel_;
  std::function<ExitStatus()> start_;
  bool json_ = false;
  TuneOptions tune_;
  EvalFlags eval_;
  AnomalyFlags anomalies_;
  ProfileFlags profile_;
  SearchFlags search_;
  WatchFlags watch_;
  GemmFlags gemm_;
  ReduceFlags reduce_;
};

}  // namespace
}  // namespace locum::cli

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words = locum::os::start_program(argc, argv);
    return locum::cli::CommandLine().run(words);
  } catch (const std::exception& error) {
    locum::cli::tell("error", error.what());
    return locum::cli::other_failure;
  }
}
