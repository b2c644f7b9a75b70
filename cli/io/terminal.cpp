// Formats and writes messages, tables and the progress bar.
#include "io/terminal.hpp"

#include <system_error>

#include "locum/text.hpp"
#include "platform/streams.hpp"

namespace locum::cli {
namespace {

using detail::concat;

constexpr std::string_view erase_line = "\r\033[K";

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void print(std::string_view text) {
  try {
    os::write_all(os::StandardStream::output, text);
  } catch (const std::system_error& error) {
    constexpr const char* what = "cannot write standard output";
    if (error.code() == std::errc::broken_pipe) throw ReaderLeft(error.code(), what);
    throw std::system_error(error.code(), what);
  }
}

void to_standard_error(std::string_view text) {
  try {
    os::write_all(os::StandardStream::error, text);
  } catch (const std::system_error&) {  // There is nowhere left to say so.
  }
}

void tell(std::string_view kind, std::string_view message) {
  const std::string_view over_the_bar =
      os::is_terminal(os::StandardStream::error) ? erase_line : "";
  to_standard_error(concat(over_the_bar, "locum: ", kind, ": ", printable(message), '\n'));
}

std::string printable(std::string_view text) {
  std::string result(text);
  const auto is_control = [](unsigned char c) {
    return (c < ' ' && c != '\n' && c != '\t') || c == 127;
  };
  std::ranges::replace_if(result, is_control, '?');
  return result;
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += printable(row[i]);
      if (i + 1 < row.size()) line.append(widths[i] + 2 - width_of(row[i]), ' ');
    }
    std::ranges::replace(line, '\n', ' ');
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string significant(double value, int digits) {
  std::array<char, 40> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::general, digits)
                           .ptr};
}

std::string duration(double seconds) {
  if (seconds < 0.9995) return significant(seconds * 1e3, 3) + " ms";
  if (seconds < 100) return significant(seconds, 3) + " s";
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e15));
  if (whole < 3600) return concat(whole / 60, " min ", whole % 60, " s");
  return concat(whole / 3600, " h ", whole / 60 % 60, " min");
}

std::string where_and_when(const Report& report) {
  const auto device = std::ranges::find(report.devices, report.device, &Report::Device::id);
  const std::string name = device == report.devices.end() ? "" : concat(" (", device->name, ")");
  return printable(
      concat(report.device, name, ", variant ", report.variant, ", in ", duration(report.seconds)));
}

ProgressBar::ProgressBar()
    : enabled_(os::is_terminal(os::StandardStream::error)), last_drawn_(Clock::now()) {}

void ProgressBar::update(double fraction) {
  using namespace std::chrono_literals;
  constexpr int width = 30;
  const auto now = Clock::now();
  if (fraction >= 1) {
    first_fraction_ = -1;
    return clear();
  }
  // Time before the first update went on starting a driver, and says nothing of the speed.
  if (first_fraction_ <= 0) {
    first_fraction_ = fraction;
    first_update_ = now;
  }
  if (now - last_drawn_ < 200ms || fraction <= first_fraction_) return;
  last_drawn_ = now;
  drawn_ = true;
  const double spent = std::chrono::duration<double>(now - first_update_).count();
  const auto left =
      static_cast<std::int64_t>(spent * (1 - fraction) / (fraction - first_fraction_));
  const int filled = static_cast<int>(fraction * width);
  to_standard_error(concat(erase_line, '[', std::string(filled, '#'),
                           std::string(width - filled, '.'), "] ", static_cast<int>(fraction * 100),
                           "%, ", duration(static_cast<double>(left + 1)), " left"));
}

void ProgressBar::clear() {
  if (drawn_) to_standard_error(erase_line);
  drawn_ = false;
}

}  // namespace locum::cli
