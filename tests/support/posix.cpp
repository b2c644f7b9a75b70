// The tests' view of Linux and macOS.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "support/system.hpp"

#ifdef __APPLE__
#include <libproc.h>
#include <sys/proc.h>
#endif

namespace locum::test {

#ifdef __APPLE__
std::filesystem::path this_program() {
  char path[PROC_PIDPATHINFO_MAXSIZE] = "";
  proc_pidpath(getpid(), path, sizeof path);
  return path;
}

std::vector<int> children() {
  std::vector<int> found(1024);
  const int bytes = proc_listpids(PROC_PPID_ONLY, getpid(), found.data(), 1024 * sizeof(int));
  found.resize(bytes / sizeof(int));
  return found;
}

bool is_alive(int process) {
  proc_bsdinfo info{};
  return proc_pidinfo(process, PROC_PIDTBSDINFO, 0, &info, sizeof info) > 0 &&
         info.pbi_status != SZOMB;
}

void trap_float_errors(bool) {}
#else
/// A process's state and parent, or a state of 0.
static std::pair<char, int> status_of(int process) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
  const std::size_t name_end = line.rfind(')');
  if (name_end == std::string::npos) return {0, 0};
  return {line[name_end + 2], std::stoi(line.substr(name_end + 4))};
}

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::vector<int> children() {
  std::vector<int> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const int process = std::atoi(entry.path().filename().c_str());
    if (process > 0 && status_of(process).second == getpid()) found.push_back(process);
  }
  return found;
}

bool is_alive(int process) {
  const char state = status_of(process).first;
  return state != 0 && state != 'Z';
}

void trap_float_errors(bool on) {
  (on ? feenableexcept : fedisableexcept)(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
}
#endif

int process_id() { return getpid(); }

void kill_process(int process) { kill(process, SIGKILL); }

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/dev/fd"), {});
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
}

void* map_file_named_by(const char* variable, std::size_t bytes) {
  const int file = open(std::getenv(variable), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0) std::abort();
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory;
}

void crash() {
  std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would turn it into an exit.
  std::raise(SIGSEGV);
}

}  // namespace locum::test
