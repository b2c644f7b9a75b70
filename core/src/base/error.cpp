// The exception that callers see.
#include "locum/error.hpp"

#include <utility>

namespace locum {

Error::Error(Outcome outcome, const std::string& message, Report report, bool output_committed)
    : std::runtime_error(message),
      outcome_(outcome),
      report_(std::make_shared<const Report>(std::move(report))),
      output_committed_(output_committed) {}

Error::~Error() = default;

}  // namespace locum
