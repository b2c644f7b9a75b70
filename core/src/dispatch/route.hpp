// Chooses the next device for a stage.
#pragma once

#include <boost/container/small_vector.hpp>

#include "devices/engine.hpp"
#include "dispatch/report_builder.hpp"
#include "internal/forecast.hpp"

namespace locum::detail {

/// Expected seconds of messages and transfers for work that leaves the host's memory.
double transfer_seconds(double bytes);

/// The order in which one stage tries devices. Drivers start only when it reaches them.
class Route {
 public:
  using Devices = boost::container::small_vector<Device*, 4>;

  /// `home`, if given, holds the job's resident operands, and so comes first.
  Route(Engine& engine, const Program& program, Monitor& monitor, ReportBuilder& report,
        Device* home = nullptr);

  /// The best device for `work` that has not been dropped, or null. Under `auto` the answer can
  /// change from task to task, as speeds are measured.
  Device* next(const Work& work);
  /// Adds those that should share `work` with the device that `next` has just given.
  void add_partners(Devices& devices, const Work& work);
  void drop(const Device& device, Outcome why);

  /// Follows the route to the first device that can serve. The route is then of no further use.
  Forecast forecast(const Work& work);

  /// Tells `auto` what a finished task cost.
  void spent(const Device& device, double bytes, double seconds);

 private:
  struct Estimate {
    Device* device = nullptr;
    double seconds = 0;
    std::shared_ptr<ProgramRecord> record{};
  };

  bool dropped(const Device& device) const;
  Device* find(const Selector& selector);
  Device* choose(const Work& work);
  Estimate best_accelerator(const Work& work, double cpu_seconds);
  Estimate estimate(Device& device, const Work& work);
  Device* follow(const Selector& selector, const Work& work);
  void add_matches(const Selector& selector, Devices& devices);
  bool pays_to_share(const Device& first, Device& other, const Work& work);
  Device* after_the_chain();
  Device* other_cpu(bool shipped);

  Engine& engine_;
  const Program& program_;
  Monitor& monitor_;
  ReportBuilder& report_;
  Device* home_;
  SkipHandler skip_;
  std::vector<const Device*> dropped_;
  std::size_t position_ = 0;
  Device* settled_ = nullptr;  ///< Named by the chain, so it stays the answer until dropped.
  bool automatic_ = false;
  bool forecasting_ = false;
  double chosen_seconds_ = 0;  ///< What `auto` expects of the device that it last chose.
  bool last_resort_lacks_program_ = false;
  std::shared_ptr<ProgramRecord> passed_over_;  ///< Would be faster, once it is built.
  double passed_over_share_ = 0;
};

}  // namespace locum::detail
