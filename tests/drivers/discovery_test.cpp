// Where drivers are found, and what is said when there is no device.
#include <deque>
#include <fstream>

#include "drivers/modules.hpp"
#include "locum/locum.hpp"

namespace locum::test::discovery {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const auto is_pocl = StartsWith("Portable Computing Language");
const auto is_oclgrind = StartsWith("Oclgrind");
const auto is_rusticl = StartsWith("rusticl");

/// The system's folder is replaced by an empty one, and the machine is taken to have no GPU.
class Discovery : public testing::Test {
 protected:
  Discovery() {
    fs::create_directories(system);
    set({"OPENCL_VENDOR_PATH=" + system.string(),
         "OCL_ICD_VENDORS=", "OCL_ICD_FILENAMES=", "CONDA_PREFIX=", "RUSTICL_ENABLE="});
  }
  ~Discovery() override {
    while (!variables_.empty()) variables_.pop_back();
    fs::remove_all(root);
  }

  void set(const Strings& settings) {
    for (const std::string& setting : settings) variables_.emplace_back(setting);
  }

  static void write_icd(const fs::path& file, const std::string& library) {
    fs::create_directories(file.parent_path());
    std::ofstream(file) << library << '\n';
  }

  /// Oclgrind, under the name of NVIDIA's library.
  void install_nvidia() {
    fs::create_symlink(LOCUM_TEST_OCLGRIND, root / "libnvidia-opencl.so.1");
    set({"LD_LIBRARY_PATH=" + root.string()});
  }

  /// The driver of each OpenCL device, in order.
  static Strings drivers_of(Runtime& runtime) {
    Strings names;
    for (const DeviceInfo& device : runtime.devices().devices) {
      if (device.id.starts_with("opencl:")) names.push_back(device.driver);
    }
    return names;
  }

  Strings drivers() {
    Runtime runtime({.log_level = LogLevel::debug, .log_sink = log.sink()});
    return drivers_of(runtime);
  }

  static Strings hints(bool isolation = true) {
    Strings messages;
    for (const Attempt& skip : Runtime({.isolation = isolation}).devices().skipped) {
      messages.push_back(skip.message);
    }
    return messages;
  }

  const fs::path root = scratch_folder("discovery");
  const fs::path system = root / "system";
  LogBook log;

 private:
  std::deque<ScopedVariable> variables_;
};

TEST_F(Discovery, TheSystemComesFirstThenCondaThenListedLibraries) {
  write_icd(system / "z.icd", LOCUM_TEST_OCLGRIND);
  write_icd(root / "conda/etc/OpenCL/vendors/a.icd", "libpocl.so.2");
  set({"CONDA_PREFIX=" + (root / "conda").string(), "RUSTICL_ENABLE=llvmpipe",
       "OCL_ICD_FILENAMES=:libRusticlOpenCL.so.1:libpocl.so.2:" LOCUM_TEST_OCLGRIND});
  EXPECT_THAT(drivers(), ElementsAre(is_oclgrind, is_pocl, is_rusticl));
  EXPECT_EQ(log.with("starting a worker").size(), 3);
}

TEST_F(Discovery, AWellKnownLibraryNeedsNoIcdFileAndStaysOutOfTheHost) {
  write_icd(system / "pocl.icd", "libpocl.so.2");
  EXPECT_THAT(drivers(), ElementsAre(is_pocl));
  EXPECT_EQ(log.with("starting a worker").size(), 1);
  EXPECT_THAT(hints(), IsEmpty());

  install_nvidia();
  EXPECT_THAT(drivers(), ElementsAre(is_pocl, is_oclgrind));
  std::string maps;
  std::getline(std::ifstream("/proc/self/maps"), maps, '\0');
  EXPECT_THAT(maps, AllOf(HasSubstr("locum-plugin-opencl"), testing::Not(HasSubstr("oclgrind"))));
}

TEST_F(Discovery, AWellKnownLibraryIsTriedOnceAndDespiteAStaleIcdFile) {
  install_nvidia();
  write_icd(system / "nvidia.icd", root / "libnvidia-opencl.so.1");
  EXPECT_THAT(drivers(), ElementsAre(is_oclgrind));
  EXPECT_EQ(log.with("starting a worker").size(), 1);
  write_icd(system / "nvidia.icd", "/gone/libnvidia-opencl.so.1");
  EXPECT_THAT(drivers(), ElementsAre(is_oclgrind));
}

TEST_F(Discovery, ChosenDriversAreTheOnlyOnes) {
  install_nvidia();
  write_icd(system / "pocl.icd", "libpocl.so.2");
  write_icd(root / "conda/etc/OpenCL/vendors/a.icd", LOCUM_TEST_OCLGRIND);
  set({"CONDA_PREFIX=" + (root / "conda").string(), "OCL_ICD_VENDORS=" + system.string()});
  EXPECT_THAT(drivers(), ElementsAre(is_pocl));
  set({"OCL_ICD_FILENAMES=" LOCUM_TEST_OCLGRIND});
  EXPECT_THAT(drivers(), ElementsAre(is_pocl, is_oclgrind));
  set({"OCL_ICD_VENDORS=pocl.icd"});
  EXPECT_THAT(drivers(), ElementsAre(is_pocl));
  set({"OCL_ICD_VENDORS=/dev/null"});  // How the folder is hidden from Khronos's loader.
  EXPECT_THAT(drivers(), ElementsAre(is_oclgrind));
}

TEST_F(Discovery, WithoutIsolationADriverThatTheLoaderOverlooksStillComputes) {
  write_icd(system / "oclgrind.icd", LOCUM_TEST_OCLGRIND);
  set({"OCL_ICD_FILENAMES=libpocl.so.2"});
  expect_in_child([] {
    for (int turn = 0; turn < 2; ++turn) {
      Runtime runtime({.backend = "opencl:1", .strict = true, .isolation = false});
      EXPECT_THAT(drivers_of(runtime), ElementsAre(is_oclgrind, is_pocl));
      const Resident sum = reduce(runtime, Reduction::sum, std::vector<float>(100, 2));
      EXPECT_EQ(sum.item<float>(), 200);
      EXPECT_THAT(story(sum.report()), ElementsAre("opencl:1 tuned ok"));
    }
    return children().empty();
  });
}

TEST_F(Discovery, WithNoDeviceItSaysWhatWasSearchedAndWhatToTry) {
  const auto expect_hint = [](const auto& matcher) {
    EXPECT_THAT(hints(), ElementsAre(matcher));
    expect_in_child([&] { return testing::Value(hints(false), ElementsAre(matcher)); });
  };
  set({"CONDA_PREFIX=" + root.string()});
  expect_hint(AllOf(HasSubstr(system), HasSubstr(root / "etc/OpenCL/vendors"), HasSubstr("NVIDIA"),
                    HasSubstr("OCL_ICD_FILENAMES")));
  write_icd(system / "a.icd", "libRusticlOpenCL.so.1");
  expect_hint(AllOf(HasSubstr("libRusticlOpenCL.so.1"), HasSubstr("RUSTICL_ENABLE")));
  write_icd(system / "a.icd", "libabsent.so");
  expect_hint(HasSubstr("libabsent.so: cannot open"));
  write_icd(system / "a.icd", "libresolv.so.2");
  expect_hint(HasSubstr("libresolv.so.2 is not an OpenCL driver"));
  set({"OCL_ICD_VENDORS=misspelt.icd"});
  expect_hint(AllOf(HasSubstr("misspelt.icd"), HasSubstr("OCL_ICD_VENDORS")));
}

}  // namespace
}  // namespace locum::test::discovery
