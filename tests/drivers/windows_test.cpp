// How drivers are found on Windows, and faults in one that is called directly.
#include <fstream>

#include "drivers/modules.hpp"
#include "locum/locum.hpp"
#include "locum/text.hpp"
#include "platform/opencl_drivers.hpp"
#include "platform/windows/system.hpp"
#include "support/matrices.hpp"
#include "support/script.hpp"

namespace locum::test::on_windows {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::StartsWith;

const std::string faulty = beside_tests("fault_driver.dll").string();

/// Gives this process an empty HKEY_LOCAL_MACHINE of its own, so the machine's is untouched.
class WindowsDrivers : public testing::Test {
 protected:
  WindowsDrivers() {
    script.reset();
    RegCreateKeyExW(HKEY_CURRENT_USER, name_.c_str(), 0, nullptr, REG_OPTION_VOLATILE,
                    KEY_ALL_ACCESS, nullptr, &machine_, nullptr);
    RegCreateKeyExW(machine_, LR"(SOFTWARE\Khronos\OpenCL\Vendors)", 0, nullptr,
                    REG_OPTION_VOLATILE, KEY_ALL_ACCESS, nullptr, &vendors_, nullptr);
    RegOverridePredefKey(HKEY_LOCAL_MACHINE, machine_);
  }
  ~WindowsDrivers() override {
    RegOverridePredefKey(HKEY_LOCAL_MACHINE, nullptr);
    RegCloseKey(vendors_);
    RegCloseKey(machine_);
    RegDeleteTreeW(HKEY_CURRENT_USER, name_.c_str());
  }

  void add_vendor(const std::string& library, DWORD off = 0) {
    ASSERT_EQ(RegSetValueExW(vendors_, os::widen(library).c_str(), 0, REG_DWORD,
                             reinterpret_cast<const BYTE*>(&off), sizeof off),
              ERROR_SUCCESS);
  }

  /// The product must be right, on whatever device.
  static Report multiply(RuntimeOptions options) {
    options.log_level = LogLevel::off;
    options.variant = "portable";
    Runtime runtime(options);
    const Matrices a(DType::f32, {1, 9, 7}, 1), b(DType::f32, {1, 7, 8}, 2);
    const Matrices c(DType::f32, {1, 9, 8}, 3, {.padding = 3});
    const Report report = gemm_into(runtime, a.view(), b.view(), c.view());
    EXPECT_EQ(mismatch(c.view(), product_of(a.view(), b.view(), c.view(), {})), "");
    return report;
  }

  void inject(std::string_view call, Action action, int code = 0) {
    Rule rule{.action = action, .code = code, .times = 1};
    call.copy(rule.point, sizeof rule.point - 1);
    script.reset();
    script.add(rule);
  }

  Script& script = Script::shared();

 private:
  std::wstring name_ = L"Software\\locum-test-" + std::to_wstring(process_id());
  HKEY machine_ = nullptr;
  HKEY vendors_ = nullptr;
};

TEST_F(WindowsDrivers, ComeFromTheRegistryThenTheEnvironmentThenTheLoader) {
  add_vendor(R"(C:\drivers\on.dll)");
  add_vendor(R"(C:\drivers\off.dll)", 1);
  const ScopedVariable listed("OCL_ICD_FILENAMES", R"(c:\DRIVERS\ON.dll;D:\listed.dll)");
  const auto named = [](const char* name) { return Field(&os::OpenClDriver::name, name); };
  EXPECT_THAT(os::find_opencl_drivers(nullptr).found,
              ElementsAre(named("on.dll"), named("listed.dll"), named("OpenCL.dll")));
}

TEST_F(WindowsDrivers, ARegisteredOneIsCalledDirectlyInAWorker) {
  add_vendor(faulty);
  EXPECT_THAT(story(multiply({.backend = "opencl:0", .strict = true})),
              ElementsAre("opencl:0 portable ok"));
  EXPECT_GT(script.count("clEnqueueNDRangeKernel"), 0);
  EXPECT_NE(script.last_process, process_id());
}

TEST_F(WindowsDrivers, OneThatIsBrokenOrCrashesHidesNoOther) {
  const auto text = scratch_folder("") / "text.dll";
  std::ofstream(text) << std::string(200, 'x');
  add_vendor(text.string());
  add_vendor(faulty);
  inject("clGetPlatformIDs", Action::segfault);
  const Report report = multiply({.backend = "opencl", .strict = true});
  EXPECT_THAT(story(report), ElementsAre("opencl crashed", "opencl:0 portable ok"));
  EXPECT_THAT(report.attempts.at(0).message, HasSubstr("fault_driver.dll"));
}

TEST_F(WindowsDrivers, AnAbsentOneIsNamedWithTheReason) {
  const ScopedVariable only("LOCUM_OPENCL_DRIVER", R"(C:\absent.dll)");
  const Report report = multiply({.backend = "opencl"});
  EXPECT_THAT(story(report), ElementsAre("opencl unsupported", StartsWith("cpu:0")));
  EXPECT_THAT(report.attempts.at(0).message, HasSubstr(R"(C:\absent.dll: )"));
}

TEST_F(WindowsDrivers, NoFaultReachesTheHost) {
  const ScopedVariable only(fault_layer);
  for (const char* call : {"clGetDeviceIDs", "clCreateContext", "clBuildProgram", "clCreateBuffer",
                           "clEnqueueNDRangeKernel", "clFinish", "clEnqueueReadBuffer"}) {
    for (const Action action : {Action::segfault, Action::abort, Action::exit, Action::fail}) {
      inject(call, action, -36);
      const Report report = multiply({.backend = "opencl:0", .cache = false});
      ASSERT_EQ(script.fired, 1) << call;
      const Attempt& first = report.attempts.at(0);
      EXPECT_EQ(first.outcome == Outcome::crashed, action != Action::fail) << call << first.message;
      if (action == Action::fail) EXPECT_EQ(first.code, -36) << call;
    }
  }
  EXPECT_THAT(children(), testing::IsEmpty());
}

TEST_F(WindowsDrivers, AHangTimesOut) {
  const ScopedVariable only(fault_layer);
  multiply({.backend = "opencl:0", .strict = true});
  Report report;
  // A busy machine may trip a short timeout before the hang is reached.
  for (double timeout = 1; script.fired == 0 && timeout < 100; timeout *= 4) {
    inject("clFinish", Action::hang);
    report = multiply({.backend = "opencl:0", .timeout = timeout});
  }
  EXPECT_THAT(story(report), ElementsAre("opencl:0 portable timed_out", StartsWith("cpu:0")));
  EXPECT_FALSE(is_alive(script.last_process));
}

TEST_F(WindowsDrivers, SilentFaultsAreCaught) {
  const ScopedVariable only(fault_layer);
  for (const auto& [call, action] : {std::pair("clEnqueueNDRangeKernel", Action::do_nothing),
                                     std::pair("clEnqueueReadBuffer", Action::garble)}) {
    inject(call, action);
    EXPECT_EQ(multiply({.backend = "opencl:0", .cache = false}).attempts.at(0).outcome,
              Outcome::wrong_result);
  }
}

TEST_F(WindowsDrivers, RunInTheHostWithoutIsolation) {
  EXPECT_THAT(story(multiply({.backend = "opencl:0", .strict = true, .isolation = false})),
              ElementsAre("opencl:0 portable ok"));
}

}  // namespace
}  // namespace locum::test::on_windows
