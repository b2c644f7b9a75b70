// Collects a call's attempts into its report.
#pragma once

#include "base/log.hpp"
#include "devices/device.hpp"

namespace locum::detail {

/// Adds a skip unless it is there already: a search may pass the same broken driver many times.
void add_once(std::vector<Attempt>& attempts, const Attempt& skip);

/// Adds a later report's failures, stages and devices.
void extend(Report& report, const Report& later);

/// Writes a call's report as it goes, and logs its fallbacks.
class ReportBuilder {
 public:
  ReportBuilder(Log& log, std::string_view kernel, DType dtype, std::vector<Dims> shapes);

  void skipped(const Attempt& skip);
  void failed(const Device& device, const std::string& variant, const Failure& failure,
              double seconds);
  void succeeded(const Device& device, const std::string& variant, double seconds,
                 std::string_view caveat = {}, double share = 0);
  void finished_stage(std::string_view name, bool helper, const Device& device,
                      const std::string& variant, double seconds);

  /// Adds a job that rebuilt a resident array: its failures, and a stage for it.
  void rebuilt(const Report& inner);

  const Report& so_far() const { return report_; }
  /// Ends the report, and leaves this builder empty.
  Report take();

 private:
  void fold(Attempt attempt);
  void mention(const Device& device);

  Log& log_;
  Clock::time_point start_ = Clock::now();
  Report report_;
};

}  // namespace locum::detail
