// Builds programs from source, or loads them from the cache.
#include "programs.hpp"

#include "embedded.hpp"
#include "errors.hpp"

namespace locum::opencl {
namespace {

constexpr const char* build_options = "-cl-std=CL1.2 -w";
constexpr std::size_t most_programs = 256;

}  // namespace

Source::Source(bool f64) {
  define("F64", f64);
  add(embedded::prelude);
}

Programs::Programs(plugin::Host host, const Facts& facts, const cl::Context& context,
                   const cl::Device& device)
    : host_(host), facts_(facts), context_(context), device_(device) {}

BuiltKernel& Programs::get(const Source& source, bool from_source) {
  const auto known = built_.find(source.text());
  if (known != built_.end() && (known->second.from_source || !from_source)) return known->second;
  if (built_.size() >= most_programs) {
    named_.clear();
    built_.clear();
  }
  const std::string key =
      "opencl\n" + facts_.listed.key + '\n' + build_options + '\n' + source.text();
  if (const auto cached = from_source ? std::nullopt : load(key)) {
    return built_[source.text()] = kernel_of(*cached, source.kernel(), false);
  }
  const cl::Program program = compile(source);
  BuiltKernel kernel = kernel_of(program, source.kernel(), true);
  save(key, program);
  return built_[source.text()] = std::move(kernel);
}

BuiltKernel& Programs::get(const std::string& name, const std::function<Source()>& make,
                           bool from_source) {
  if (const auto known = named_.find(name); known != named_.end() && !from_source)
    return *known->second;
  BuiltKernel& built = get(make(), from_source);
  return *(named_[name] = &built);
}

std::optional<cl::Program> Programs::load(const std::string& key) const {
  auto binary = host_.cache_load(key);
  if (!binary) return std::nullopt;
  try {
    const std::size_t size = binary->size();
    const unsigned char* bytes = binary->data();
    cl_int code = CL_SUCCESS;
    cl::Program program(
        clCreateProgramWithBinary(context_(), 1, &device_(), &size, &bytes, nullptr, &code));
    if (code != CL_SUCCESS) throw cl::Error(code, "clCreateProgramWithBinary");
    code = clBuildProgram(program(), 1, &device_(), build_options, nullptr, nullptr);
    if (code != CL_SUCCESS) throw cl::Error(code, "clBuildProgram");
    host_.log(LOCUM_LOG_DEBUG, "loaded a program from the cache for " + facts_.listed.name);
    return program;
  } catch (const cl::Error& error) {
    host_.log(LOCUM_LOG_INFO, failure_from(error.err(), error.what(), "a cached program").what());
    return std::nullopt;
  }
}

cl::Program Programs::compile(const Source& source) const {
  host_.log(LOCUM_LOG_INFO, "building a program from source for " + facts_.listed.name);
  cl::Program program(context_, source.text());
  const cl_int code = clBuildProgram(program(), 1, &device_(), build_options, nullptr, nullptr);
  if (code == CL_SUCCESS) return program;
  std::string log;
  try {
    if (code == CL_BUILD_PROGRAM_FAILURE) log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
  } catch (const cl::Error&) {
    log = "the build log could not be read";
  }
  throw failure_from(code, "clBuildProgram", log.erase(log.find_last_not_of(" \n") + 1));
}

void Programs::save(const std::string& key, const cl::Program& program) const {
  if (!host_.has_cache()) return;  // Some drivers compile again to produce the binary.
  try {
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    if (binaries.size() == 1 && !binaries.front().empty()) host_.cache_store(key, binaries.front());
  } catch (const cl::Error& error) {
    host_.log(LOCUM_LOG_INFO, failure_from(error.err(), error.what(), "saving a program").what());
  }
}

BuiltKernel Programs::kernel_of(const cl::Program& program, const char* name,
                                bool from_source) const {
  cl::Kernel kernel(program, name);
  // Some drivers abort, rather than refuse, a launch that needs too much.
  const cl_ulong local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_);
  if (local_bytes > static_cast<cl_ulong>(facts_.local_bytes)) {
    throw plugin::Failure(LOCUM_LAUNCH_REFUSED, "the kernel needs " + std::to_string(local_bytes) +
                                                    " bytes of local memory, and the device has " +
                                                    std::to_string(facts_.local_bytes));
  }
  const std::size_t limit = std::clamp<std::size_t>(
      kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_), 1, facts_.most_items);
  return {std::move(kernel),
          {static_cast<std::int64_t>(limit),
           facts_.local_bytes - static_cast<std::int64_t>(local_bytes)},
          from_source};
}

}  // namespace locum::opencl
