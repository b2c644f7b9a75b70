#include "support/harness.hpp"

#include <sys/wait.h>

#include <fstream>
#include <thread>

#include "locum/text.hpp"
#include "support/script.hpp"

namespace locum {
void PrintTo(Outcome outcome, std::ostream* out) { *out << to_string(outcome); }
}  // namespace locum

namespace locum::test {
namespace {

namespace fs = std::filesystem;
using detail::concat;

const fs::path& scratch_root() {
  static const fs::path root = concat(testing::TempDir(), "locum-test-", getpid());
  return root;
}

/// A process's state and parent, or a state of 0.
std::pair<char, int> status_of(const fs::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  const std::size_t name_end = line.rfind(')');
  if (name_end == std::string::npos) return {0, 0};
  return {line[name_end + 2], std::stoi(line.substr(name_end + 4))};
}

}  // namespace

fs::path scratch_folder(const std::string& name) {
  fs::create_directories(scratch_root() / name);
  return scratch_root() / name;
}

Strings story(const Report& report) {
  Strings lines;
  for (const Attempt& one : report.attempts) {
    lines.push_back(concat(one.device, ' ', one.variant, one.variant.empty() ? "" : " ",
                           to_string(one.outcome)));
  }
  return lines;
}

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "nothing was thrown";
  return {Outcome::ok, ""};
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 2000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

void expect_in_child(const std::function<bool()>& action) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    bool passed = false;
    try {
      passed = action() && !testing::Test::HasFailure();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
    std::fflush(nullptr);
    _exit(passed ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

std::vector<int> children() {
  std::vector<int> found;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const int process = std::atoi(entry.path().filename().c_str());
    if (process > 0 && status_of(entry.path()).second == getpid()) found.push_back(process);
  }
  return found;
}

bool is_alive(int process) {
  const char state = status_of(concat("/proc/", process)).first;
  return state != 0 && state != 'Z';
}

std::ptrdiff_t open_descriptors() {
  return std::distance(fs::directory_iterator("/proc/self/fd"), {});
}

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* old = std::getenv(name_.c_str())) old_ = old;
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::ScopedVariable(const std::string& setting)
    : ScopedVariable(setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1)) {}

ScopedVariable::~ScopedVariable() {
  if (old_) {
    setenv(name_.c_str(), old_->c_str(), 1);
  } else {
    unsetenv(name_.c_str());
  }
}

std::function<void(LogLevel, std::string_view)> LogBook::sink() {
  return [this](LogLevel, std::string_view line) {
    const std::lock_guard lock(mutex_);
    lines_.emplace_back(line);
  };
}

Strings LogBook::with(std::string_view part) const {
  const std::lock_guard lock(mutex_);
  Strings found;
  for (const std::string& line : lines_) {
    if (line.find(part) != std::string::npos) found.push_back(line);
  }
  return found;
}

void LogBook::clear() {
  const std::lock_guard lock(mutex_);
  lines_.clear();
}

}  // namespace locum::test

int main(int argc, char** argv) {
  using namespace locum::test;
  testing::InitGoogleMock(&argc, argv);
  setenv(Script::variable, (scratch_folder("") / "script").c_str(), 1);
  setenv("LOCUM_CACHE_DIR", scratch_folder("cache").c_str(), 1);
  const int status = RUN_ALL_TESTS();
  std::filesystem::remove_all(scratch_root());
  return status;
}
