// FIFOs, descriptors, links and limits.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "files.hpp"
#include "io/output_file.hpp"

namespace locum::cli::on_posix {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using PosixFiles = WithFolder;

void write_whole(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

TEST_F(PosixFiles, ReadsPipes) {
  ASSERT_EQ(mkfifo(path("fifo").c_str(), 0600), 0);
  const auto through_fifo = [&](const std::string& bytes) {
    const std::jthread writer([&] { std::ofstream(path("fifo")) << bytes; });
    return elements(read_array(path("fifo")).values);
  };
  EXPECT_THAT(through_fifo("v\n1\n2\n"), ElementsAre(1, 2));
  EXPECT_THAT(through_fifo(npy("'<f8'", "(2,)", bytes_of({1.0, 2.0}))), ElementsAre(1, 2));
  EXPECT_THAT(error_of([&] { through_fifo(npy("'<f8'", "(99999999999999,)", "12345678")); }),
              HasSubstr("but 8 follow"));
}

TEST_F(PosixFiles, ReadsStandardInput) {
  ASSERT_NE(std::freopen(save("4\n5\n").c_str(), "r", stdin), nullptr);
  EXPECT_THAT(elements(read_series("-", {}).values), ElementsAre(4, 5));
}

TEST_F(PosixFiles, StopsWhileWaitingForAPipe) {
  ASSERT_EQ(mkfifo(path("fifo").c_str(), 0600), 0);
  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    stop.request_stop();
  });
  EXPECT_THAT(error_of([&] { read_array(path("fifo"), stop.get_token()); }, Outcome::cancelled),
              HasSubstr("cancelled"));
}

TEST_F(PosixFiles, KeepsTheOldFileWhenAWriteFails) {
  OutputFile file(save("old"));
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THROW(file.write(std::string(200'000, 'x')), std::system_error);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_THROW(file.commit(), std::system_error);
  EXPECT_EQ(load("data"), "old");
}

TEST_F(PosixFiles, WritesThroughALink) {
  fs::create_symlink("real", path("link"));
  write_whole(path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(load("real"), "new");
}

TEST_F(PosixFiles, WritesAFifoDirectly) {
  ASSERT_EQ(mkfifo(path("fifo").c_str(), 0600), 0);
  const os::Descriptor reader(open(path("fifo").c_str(), O_RDONLY | O_NONBLOCK));
  write_whole(path("fifo"), "new");
  std::string received(3, ' ');
  EXPECT_EQ(read(reader.get(), received.data(), received.size()), 3);
  EXPECT_EQ(received, "new");
  EXPECT_TRUE(fs::is_fifo(path("fifo")));
}

TEST_F(PosixFiles, AppendsToARedirectedDescriptor) {
  const os::Descriptor redirected(open(save("old ").c_str(), O_WRONLY | O_APPEND));
  write_whole(detail::concat("/dev/fd/", redirected.get()), "new");
  EXPECT_EQ(load("data"), "old new");
}

TEST_F(PosixFiles, RefusesALoopOfLinks) {
  fs::create_symlink("loop", path("loop"));
  EXPECT_THAT(error_of([&] { OutputFile file(path("loop")); }), HasSubstr("symbolic links"));
}

}  // namespace
}  // namespace locum::cli::on_posix
