// Reads and checks the options and the LOCUM_ variables.
#include "base/settings.hpp"

#include <cmath>
#include <cstdlib>

#include "locum/error.hpp"
#include "locum/text.hpp"
#include "platform/environment.hpp"
#include "platform/library.hpp"
#include "platform/numbers.hpp"
#include "platform/paths.hpp"
#include "platform/processor.hpp"

namespace locum::detail {
namespace {

[[maybe_unused]] const std::filesystem::path& resolved_at_load = os::module_folder();

[[noreturn]] void malformed(std::string_view name, std::string_view value,
                            std::string_view expected) {
  throw Error(Outcome::bad_argument, concat(name, " is '", value, "', and must be ", expected));
}

bool parse_switch(const char* name, const char* value) {
  const std::string word = normalised(value);
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word == "0" || word == "off" || word == "false" || word == "no") return false;
  malformed(name, value, "1, 0, on or off");
}

template <class Number>
Number parse_number(const char* name, const char* value) {
  const std::string text = normalised(value);
  Number number{};
  const auto [end, error] = os::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    malformed(name, value, std::is_integral_v<Number> ? "a whole number" : "a number, such as 2.5");
  }
  return number;
}

LogLevel parse_level(const char* name, const char* value) {
  constexpr std::array names{"trace", "debug", "info", "warn", "error", "critical", "off"};
  const std::string word = normalised(value);
  if (word == "warning") return LogLevel::warn;
  if (word == "err") return LogLevel::error;
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end()) {
    malformed(name, value, "trace, debug, info, warn, error, critical or off");
  }
  return static_cast<LogLevel>(found - names.begin());
}

std::string parse_text(const char*, const char* value) { return value; }

std::vector<std::filesystem::path> parse_folders(const char*, const char* value) {
  return os::split_paths(value);
}

std::filesystem::path parse_path(const char*, const char* value) { return os::to_path(value); }

}  // namespace

Settings::Settings(const RuntimeOptions& options)
    : cores(os::usable_cores()),
      log_sink(options.log_sink),
      rest(options.rest),
      variant(options.variant) {
  const auto read = [&](auto& setting, const auto& option, const char* name, const auto& parse) {
    const char* value = options.use_environment ? os::variable(name) : nullptr;
    if (option) {
      setting = *option;
    } else if (value != nullptr && !normalised(value).empty()) {
      setting = parse(name, value);
    }
  };
  if (const auto folder = os::user_cache_folder(); !folder.empty()) cache_folder = folder / "locum";
  read(backend, options.backend, "LOCUM_BACKEND", parse_text);
  read(strict, options.strict, "LOCUM_STRICT", parse_switch);
  read(plugin_path, options.plugin_path, "LOCUM_PLUGIN_PATH", parse_folders);
  read(threads, options.threads, "LOCUM_THREADS", parse_number<int>);
  read(timeout, options.timeout, "LOCUM_TIMEOUT", parse_number<double>);
  read(isolation, options.isolation, "LOCUM_ISOLATION", parse_switch);
  read(cache_folder, options.cache_dir, "LOCUM_CACHE_DIR", parse_path);
  read(log_level, options.log_level, "LOCUM_LOG", parse_level);

  if (threads < 0) malformed("LOCUM_THREADS", concat(threads), "positive, or 0 for all");
  if (!(timeout > 0)) malformed("LOCUM_TIMEOUT", concat(timeout), "a positive number of seconds");
  if (!(rest >= 0) || std::isinf(rest)) malformed("rest", concat(rest), "a number of seconds");

  // An empty entry would mean the working directory.
  std::erase_if(plugin_path, [](const auto& folder) { return folder.empty(); });
  for (auto& folder : plugin_path) folder = os::absolute_path(folder);
  cache_folder = options.cache ? os::absolute_path(cache_folder) : std::filesystem::path();
  worker = options.worker_path.empty()
               ? os::module_folder() / concat("locum-worker", os::program_suffix())
               : os::absolute_path(options.worker_path);
  worker_environment = os::environment();
  // A preloaded liblocum_cblas must not start a runtime there, and so more workers.
  worker_environment.emplace_back("LOCUM_IN_WORKER=1");
}

std::string normalised(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  std::string result(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

}  // namespace locum::detail
