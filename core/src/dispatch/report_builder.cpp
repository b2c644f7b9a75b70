// Folds like attempts together, and logs each fallback once.
#include "dispatch/report_builder.hpp"

#include <algorithm>

#include "locum/text.hpp"

namespace locum::detail {
namespace {

auto find_like(std::vector<Attempt>& attempts, const Attempt& attempt) {
  return std::ranges::find_if(attempts, [&](const Attempt& other) {
    return other.outcome == attempt.outcome && other.code == attempt.code &&
           other.device == attempt.device && other.variant == attempt.variant &&
           other.message == attempt.message;
  });
}

}  // namespace

void add_once(std::vector<Attempt>& attempts, const Attempt& skip) {
  if (find_like(attempts, skip) == attempts.end()) attempts.push_back(skip);
}

void extend(Report& report, const Report& later) {
  for (const Attempt& attempt : later.attempts) {
    if (attempt.outcome != Outcome::ok) add_once(report.attempts, attempt);
  }
  report.stages.insert(report.stages.end(), later.stages.begin(), later.stages.end());
  for (const Report::Device& device : later.devices) {
    if (std::ranges::count(report.devices, device.id, &Report::Device::id) == 0)
      report.devices.push_back(device);
  }
}

ReportBuilder::ReportBuilder(Log& log, std::string_view kernel, DType dtype,
                             std::vector<Dims> shapes)
    : log_(log),
      report_{.kernel = std::string(kernel), .dtype = dtype, .shapes = std::move(shapes)} {}

void ReportBuilder::skipped(const Attempt& skip) {
  add_once(report_.attempts, skip);
  log_.warn_once(report_.kernel, skip);
}

void ReportBuilder::failed(const Device& device, const std::string& variant, const Failure& failure,
                           double seconds) {
  const Attempt attempt = failure.attempt(device.id(), variant, seconds);
  if (!failure.ends_call()) log_.warn_once(report_.kernel, attempt);
  mention(device);
  fold(attempt);
}

void ReportBuilder::succeeded(const Device& device, const std::string& variant, double seconds,
                              std::string_view caveat, double share) {
  mention(device);
  fold({.device = device.id(),
        .variant = variant,
        .message = std::string(caveat),
        .seconds = seconds,
        .share = static_cast<float>(share)});
}

void ReportBuilder::finished_stage(std::string_view name, bool helper, const Device& device,
                                   const std::string& variant, double seconds) {
  mention(device);
  report_.stages.push_back({std::string(name), device.id(), variant, seconds});
  if (helper) return;
  report_.device = device.id();
  report_.variant = variant;
  // The last attempt says how the call ended, whatever other devices did meanwhile.
  auto& attempts = report_.attempts;
  const auto last = std::find_if(attempts.rbegin(), attempts.rend(), [&](const Attempt& one) {
    return one.outcome == Outcome::ok && one.device == device.id();
  });
  if (last != attempts.rend()) std::rotate(std::prev(last.base()), last.base(), attempts.end());
  if (log_.wants(LogLevel::debug)) {
    log_.write(LogLevel::debug, concat(report_.kernel, " finished on ", device.id(), " (", variant,
                                       "), ", device.info().name));
  }
}

void ReportBuilder::rebuilt(const Report& inner) {
  Report summary = inner;
  summary.stages = {{"rebuild " + inner.kernel, inner.device, inner.variant, inner.seconds}};
  extend(report_, summary);
}

// The latest attempt stays last, because that is the one that says how the call ended.
void ReportBuilder::fold(Attempt attempt) {
  const auto like = find_like(report_.attempts, attempt);
  if (like != report_.attempts.end()) {
    attempt.count += like->count;
    attempt.seconds += like->seconds;
    attempt.share += like->share;
    attempt.remembered = attempt.remembered && like->remembered;
    report_.attempts.erase(like);
  }
  report_.attempts.push_back(std::move(attempt));
}

void ReportBuilder::mention(const Device& device) {
  if (std::ranges::find(report_.devices, device.id(), &Report::Device::id) ==
      report_.devices.end()) {
    report_.devices.push_back({device.id(), device.info().name, device.info().driver});
  }
}

Report ReportBuilder::take() {
  report_.seconds = seconds_since(start_);
  return std::move(report_);
}

}  // namespace locum::detail
