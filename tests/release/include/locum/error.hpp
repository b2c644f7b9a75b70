#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "locum/export.hpp"
#include "locum/report.hpp"

namespace locum {

/// What a call throws when its arguments are bad, it is cancelled, or no device could finish it.
class LOCUM_API Error : public std::runtime_error {
 public:
  Error(Outcome outcome, const std::string& message, Report report = {},
        bool output_committed = false);
  ~Error() override;

  /// `bad_argument`, `cancelled`, or else the outcome of the last attempt.
  Outcome outcome() const noexcept { return outcome_; }
  const Report& report() const noexcept { return *report_; }
  /// Whether any of the caller's memory was written before the call failed.
  bool output_committed() const noexcept { return output_committed_; }

 private:
  Outcome outcome_;
  std::shared_ptr<const Report> report_;  // Shared, so that copying an Error cannot throw.
  bool output_committed_;
};

}  // namespace locum
