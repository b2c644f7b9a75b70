// Pipes, devices, sharing and long paths, by Windows's rules.
#include <thread>

#include "files.hpp"
#include "io/output_file.hpp"
#include "platform/files.hpp"
#include "platform/paths.hpp"
#include "platform/streams.hpp"
#include "platform/windows/system.hpp"

namespace locum::cli::on_windows {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using WindowsFiles = WithFolder;

void write_whole(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

struct NamedPipe {
  std::string name = R"(\\.\pipe\locum-test-)" + std::to_string(test::process_id());
  os::Descriptor server = os::owned(CreateNamedPipeA(name.c_str(), PIPE_ACCESS_DUPLEX,
                                                     PIPE_TYPE_BYTE, 1, 4096, 4096, 0, nullptr));
};

TEST_F(WindowsFiles, APipeCarriesEveryByteAsItIs) {
  const std::initializer_list<std::uint8_t> awkward{'\r', '\n', 26, '\n', 0};
  NamedPipe pipe;
  const std::jthread writer([&] {
    ConnectNamedPipe(handle_of(pipe.server), nullptr);
    std::this_thread::sleep_for(std::chrono::milliseconds(300));  // So that a read times out.
    os::write_all(pipe.server, npy("'|u1'", "(5,)", bytes_of(awkward)));
    FlushFileBuffers(handle_of(pipe.server));
    pipe.server = os::Descriptor();
  });
  EXPECT_EQ(elements<std::uint8_t>(read_array(pipe.name).values), std::vector(awkward));
}

TEST_F(WindowsFiles, AWaitForAPipeCanBeStopped) {
  const NamedPipe pipe;
  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    stop.request_stop();
  });
  EXPECT_THAT(error_of([&] { read_array(pipe.name, stop.get_token()); }, Outcome::cancelled),
              HasSubstr("cancelled"));
}

TEST_F(WindowsFiles, APipeOrADeviceIsWrittenDirectly) {
  const NamedPipe pipe;
  write_whole(pipe.name, "new\n");
  std::string received(4, ' ');
  EXPECT_EQ(os::read_some(pipe.server, received, std::chrono::seconds(10)), 4U);
  EXPECT_EQ(received, "new\n");
  write_whole("NUL", "new");
  EXPECT_FALSE(os::would_replace("NUL", "nul"));
}

TEST_F(WindowsFiles, AFileThatIsReadOnlyOrInUseIsRefusedAtOnce) {
  const std::string file = save("old");
  SetFileAttributesA(file.c_str(), FILE_ATTRIBUTE_READONLY);
  EXPECT_THAT(error_of([&] { OutputFile output(file); }), HasSubstr("Permission denied"));
  SetFileAttributesA(file.c_str(), FILE_ATTRIBUTE_NORMAL);
  const os::Descriptor spreadsheet = os::owned(
      CreateFileA(file.c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
  EXPECT_THAT(error_of([&] { OutputFile output(file); }), HasSubstr("(Windows error 32)"));
  EXPECT_EQ(file_count(), 1);
}

TEST_F(WindowsFiles, NamesThatDifferOnlyInCaseAreOneFile) {
  EXPECT_TRUE(os::would_replace(path("DATA"), save("old", "data")));
  EXPECT_TRUE(os::would_replace(path("NEW"), path("./new")));
  EXPECT_FALSE(os::would_replace(path("data"), save("old", "other")));
}

TEST_F(WindowsFiles, PathsMayBeLongAndInAnyScript) {
  const std::string folder = path("") + std::string(200, 'a');
  const std::string file =
      folder + "/" + std::string(100, 'b') + "\xE6\x95\xB0\xF0\x9F\x98\x80.csv";
  ASSERT_TRUE(os::replace_file(os::to_path(file), "old"));
  write_whole(file, "1\n2\n");
  EXPECT_THAT(elements(read_array(file).values), ElementsAre(1, 2));
  EXPECT_FALSE(os::remove_file(os::to_path(file)));
  EXPECT_TRUE(RemoveDirectoryW(os::system_path(folder).c_str()));
}

}  // namespace
}  // namespace locum::cli::on_windows
