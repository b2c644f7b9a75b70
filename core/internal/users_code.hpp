// What the core offers to the kernel that runs users' own code. It is not installed.
#pragma once

#include "locum/kernel.hpp"

namespace locum::detail {

/// A stage whose device code is the user's. No spot check is possible, and a crash may be its own
/// fault, so dispatch treats it differently: see dispatch/users_faults.hpp.
class UsersStage : public Stage {
 public:
  /// Names the code alone, whatever its stand-in and group size. It starts with "NAME/".
  virtual const std::string& code_key() const = 0;
  /// A built-in program, whose failure shows that a driver is at fault.
  virtual const Program& witness() const = 0;
  /// Whether the program's cases, as last run, left nothing to judge a device by.
  virtual bool proof_was_empty() const = 0;
  /// What the report says of a device that was not compared with the stand-in.
  virtual std::string_view why_unchecked() const = 0;

  Fault spot_check(const Task&, const Sample&) const final { return std::nullopt; }
};

/// As a `Recipe`, for any number of outputs.
using Recipes = std::function<void(Job& job, std::span<const ArrayView> inputs,
                                   std::span<const MutableView> outputs)>;

/// As `Job::produce`, except that the results may stay on a device though no input was there.
/// `make` runs now, and `remake` is kept for a rebuild. It ends the job, and gives its `report`.
std::vector<Resident> produce_several(Job& job, std::span<const Input> inputs,
                                      std::span<const Layout> layouts, const Recipes& make,
                                      Recipes remake, Report& report);

}  // namespace locum::detail
