// Runs a kernel through OpenCL's own API, with nothing of locum's in between.
#pragma once

#include <memory>
#include <string>

#include "examples.hpp"

namespace locum::test {

/// Functions throw `std::runtime_error`, with the log if a build failed.
class PlainOpenCL {
 public:
  /// Builds `source` on the first device that has `device_name` in its own or its platform's name.
  PlainOpenCL(const std::string& device_name, const std::string& source);
  PlainOpenCL(const PlainOpenCL&) = delete;
  PlainOpenCL& operator=(const PlainOpenCL&) = delete;
  ~PlainOpenCL();

  const std::string& device_name() const;

  /// Chooses a kernel, and copies the problem's arrays to the device. A `Local` is of elements of
  /// 4 bytes, and needs a group size if it has some for each work-item.
  void upload(const std::string& kernel, const Problem& problem);
  /// Launches `count` times, and waits.
  void launch(int count = 1);
  void download(Problem& problem);

  void run(const std::string& kernel, Problem& problem) {
    upload(kernel, problem);
    launch();
    download(problem);
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace locum::test
