// The libraries that the driver tests load into workers.
#pragma once

#include <filesystem>

#include "support/harness.hpp"

namespace locum::test {

/// They are found from the test program, so that a build can be carried to another machine.
inline std::filesystem::path beside_tests(const std::string& name) {
  return this_program().parent_path() / name;
}

/// The setting that puts fault_layer.cpp over a driver.
#ifdef _WIN32
inline const std::string fault_layer =
    "LOCUM_OPENCL_DRIVER=" + beside_tests("fault_driver.dll").string();
#else
inline const std::string fault_layer = "OPENCL_LAYERS=" + beside_tests("fault_layer.so").string();

/// While it lives, new runtimes get their workers from fork_server.cpp, one at a time. Those have
/// the environment as it was when this was made.
class ForkServer {
 public:
  ForkServer();
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;
  ~ForkServer();

 private:
  std::filesystem::path socket_ = scratch_folder("") / "forks";
  ScopedVariable preload_{"LD_PRELOAD", beside_tests("fork_server.so")};
  ScopedVariable address_{"LOCUM_TEST_FORK_SERVER", socket_};
  int process_ = 0;
};
#endif

}  // namespace locum::test
