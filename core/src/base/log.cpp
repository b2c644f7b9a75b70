// Sends the log through spdlog, to the host's sink or to standard error.
#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <cstdio>

#include "locum/text.hpp"

namespace locum::detail {
namespace {

using Callback = std::function<void(LogLevel, std::string_view)>;

static_assert(static_cast<int>(LogLevel::off) == spdlog::level::off);

void to_standard_error(LogLevel level, std::string_view message) {
  const auto name = spdlog::level::to_string_view(static_cast<spdlog::level::level_enum>(level));
  const std::string line =
      concat("locum: ", std::string_view(name.data(), name.size()), ": ", message, '\n');
  std::fwrite(line.data(), 1, line.size(), stderr);
}

// spdlog's own console sinks share one process-wide lock, which a fork can inherit held.
class CallbackSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit CallbackSink(Callback callback) : callback_(std::move(callback)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    try {
      callback_(static_cast<LogLevel>(message.level),
                {message.payload.data(), message.payload.size()});
    } catch (...) {  // A failing sink must not fail the computation.
    }
  }
  void flush_() override {}

  Callback callback_;
};

}  // namespace

Log::Log(const Settings& settings)
    : level_(settings.log_level),
      logger_(std::make_unique<spdlog::logger>(
          "locum", std::make_shared<CallbackSink>(settings.log_sink ? settings.log_sink
                                                                    : to_standard_error))) {
  logger_->set_level(static_cast<spdlog::level::level_enum>(level_));
}

Log::~Log() = default;

void Log::write(LogLevel level, std::string_view message) {
  logger_->log(static_cast<spdlog::level::level_enum>(level),
               spdlog::string_view_t(message.data(), message.size()));
}

void Log::warn_once(std::string_view kernel, const Attempt& attempt) {
  {
    const std::lock_guard lock(mutex_);
    const auto outcome = to_string(attempt.outcome);
    if (!warned_.insert(concat(kernel, ' ', attempt.device, ' ', attempt.variant, outcome))
             .second) {
      return;
    }
  }
  write(LogLevel::warn, concat(kernel, " on ", describe(attempt)));
}

std::string describe(const Attempt& attempt) {
  return concat(attempt.device, attempt.variant.empty() ? "" : " (" + attempt.variant + ")", ": ",
                to_string(attempt.outcome), attempt.message.empty() ? "" : ": ", attempt.message);
}

}  // namespace locum::detail
