// For kernels that can do their work in several ways, or in several stages. It is not installed.
#pragma once

#include "locum/kernel.hpp"

namespace locum::detail {

/// Where a stage would start, and how long it would take there, with any devices that share it.
struct Forecast {
  bool found = false;
  const void* device = nullptr;  ///< Only to be compared.
  std::size_t passed_over = 0;   ///< How many devices came first, and could not serve.
  bool on_host = false;          ///< And nowhere else.
  double seconds = 0;
  bool measured = false;  ///< If not, the seconds rest on the device's own guess.
  std::string variant{};
  bool shared = false;
};

/// This may start drivers. A device that only lacks the program is not put in the report.
Forecast forecast(Job& job, const Program& program, const Work& work);

bool is_strict(Job& job);

/// While this lives, a stage counts as only part of the job, in its progress and in the report's
/// shares. Parts within a part divide it.
class JobPart {
 public:
  JobPart(Job& job, double start, double size);
  JobPart(const JobPart&) = delete;
  JobPart& operator=(const JobPart&) = delete;
  ~JobPart();

 private:
  Job& job_;
  double outer_start_;
  double outer_size_;
};

}  // namespace locum::detail
