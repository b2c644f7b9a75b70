// The programs that have been built for a device.
#pragma once

#include <unordered_map>

#include "api.hpp"
#include "kernel.hpp"

namespace locum::opencl {

// NOLINTNEXTLINE(bugprone-exception-escape): assigning throws only over an existing cl::Kernel.
struct BuiltKernel {
  cl::Kernel kernel;
  ProgramLimits limits;
  bool from_source = false;
};

/// One device's built programs, in memory and in the host's cache.
class Programs {
 public:
  Programs(plugin::Host host, const Facts& facts, const cl::Context& context,
           const cl::Device& device);

  /// Valid until the next call. If `from_source`, no cached binary is used.
  BuiltKernel& get(const Source& source, bool from_source);
  /// The same, for a source that has a name. That saves making and comparing it for each task.
  BuiltKernel& get(const std::string& name, const std::function<Source()>& make, bool from_source);

 private:
  std::optional<cl::Program> load(const std::string& key) const;
  cl::Program compile(const Source& source) const;
  void save(const std::string& key, const cl::Program& program) const;
  BuiltKernel kernel_of(const cl::Program& program, const char* name, bool from_source) const;

  plugin::Host host_;
  const Facts& facts_;
  const cl::Context& context_;
  const cl::Device& device_;
  std::unordered_map<std::string, BuiltKernel> built_;
  std::unordered_map<std::string, BuiltKernel*> named_;
};

}  // namespace locum::opencl
