// What a person at a terminal sees: tables, numbers, warnings and a progress bar.
#pragma once

#include <chrono>
#include <string>
#include <system_error>
#include <vector>

#include "locum/report.hpp"

namespace locum::cli {

/// Standard output is a pipe whose reader has had enough, as `head` does. It needs no message.
struct ReaderLeft : std::system_error {
  using std::system_error::system_error;
};

/// To standard output. Throws `ReaderLeft` or `std::system_error` if that fails.
void print(std::string_view text);

void to_standard_error(std::string_view text);

/// To standard error, as "locum: `kind`: `message`".
void tell(std::string_view kind, std::string_view message);

/// With control characters replaced, so that text from a file or a driver cannot steer a terminal.
std::string printable(std::string_view text);

/// Rows of cells, in aligned columns.
std::string table(const std::vector<std::vector<std::string>>& rows);

std::string significant(double value, int digits);

/// Such as "12 ms", "3.1 s" or "2 h 05 min".
std::string duration(double seconds);

/// Such as "cpu:0 (AMD EPYC), variant avx512, in 12 ms".
std::string where_and_when(const Report& report);

/// Drawn on standard error if that is a terminal, and only once the wait is noticeable.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  bool enabled() const { return enabled_; }
  void update(double fraction);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  bool drawn_ = false;
  Clock::time_point first_update_;
  Clock::time_point last_drawn_;
  double first_fraction_ = -1;
};

}  // namespace locum::cli
