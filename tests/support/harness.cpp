#include "support/harness.hpp"

#include <thread>

#include "locum/text.hpp"
#include "support/script.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace locum {
void PrintTo(Outcome outcome, std::ostream* out) { *out << to_string(outcome); }
}  // namespace locum

namespace locum::test {
namespace {

namespace fs = std::filesystem;
using detail::concat;

// A child that is started afresh shares its parent's.
const fs::path& scratch_root() {
  static const fs::path root = [] {
    const char* inherited = std::getenv("LOCUM_TEST_SCRATCH");
    return inherited ? inherited : concat(testing::TempDir(), "locum-test-", process_id());
  }();
  return root;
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

#ifdef _WIN32
void expect_in_child(const std::function<bool()>& action) {
  EXPECT_EXIT(std::_Exit(action() ? 0 : 1), testing::ExitedWithCode(0), "");
}
#else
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
#endif

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* old = std::getenv(name_.c_str())) old_ = old;
  set_variable(name_, value);
}

ScopedVariable::ScopedVariable(const std::string& setting)
    : ScopedVariable(setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1)) {}

ScopedVariable::~ScopedVariable() { set_variable(name_, old_); }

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
  set_variable(Script::variable, (scratch_folder("") / "script").string());
  set_variable("LOCUM_CACHE_DIR", scratch_folder("cache").string());
  set_variable("LOCUM_TEST_SCRATCH", scratch_root().string());
  const int status = RUN_ALL_TESTS();
  std::error_code in_use;  // Windows keeps a DLL that is loaded.
  std::filesystem::remove_all(scratch_root(), in_use);
  return status;
}
