// Workers as Windows processes, each in a job that ends with the host.
#include "platform/process.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cwchar>
#include <map>
#include <sstream>
#include <thread>

#include "platform/paths.hpp"
#include "platform/windows/system.hpp"

namespace locum::os {
namespace {

constexpr DWORD status_of_abort = 0x40000015;  // STATUS_FATAL_APP_EXIT

/// Sorted, and with one value for each name whatever its case, as Windows requires.
std::wstring environment_block(const std::vector<std::string>& environment) {
  const auto before = [](const std::wstring& a, const std::wstring& b) {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  };
  std::map<std::wstring, std::wstring, decltype(before)> settings(before);
  for (const std::string& setting : environment) {
    settings[widen(setting.substr(0, setting.find('=', 1)))] = widen(setting);
  }
  std::wstring block;
  for (const auto& entry : settings) block += entry.second + L'\0';
  return block + L'\0';
}

/// Closing it, as Windows does when the host ends, ends every process in it.
Descriptor create_job() {
  Descriptor job = owned(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (!job.is_open() || !SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation,
                                                 &limits, sizeof limits)) {
    throw_error(GetLastError(), "CreateJobObject");
  }
  return job;
}

class StartAttributes {
 public:
  explicit StartAttributes(DWORD count) {
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, count, 0, &bytes);
    memory_.resize(bytes);
    if (!InitializeProcThreadAttributeList(list(), count, 0, &bytes)) throw_error();
  }
  StartAttributes(const StartAttributes&) = delete;
  StartAttributes& operator=(const StartAttributes&) = delete;
  ~StartAttributes() { DeleteProcThreadAttributeList(list()); }

  LPPROC_THREAD_ATTRIBUTE_LIST list() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(memory_.data());
  }

  /// The handles are not copied.
  template <std::size_t Count>
  void set(DWORD_PTR attribute, std::array<HANDLE, Count>& handles) {
    if (!UpdateProcThreadAttribute(list(), 0, attribute, handles.data(), sizeof handles, nullptr,
                                   nullptr)) {
      throw_error();
    }
  }

 private:
  std::vector<std::byte> memory_;
};

/// Starts the child inside the job, so that there is no moment at which it could be left behind.
Descriptor start_process(const std::filesystem::path& program, std::wstring environment,
                         const WorkerDescriptors& descriptors, const Descriptor& job) {
  constexpr DWORD_PTR job_list = 0x2000D;  // PROC_THREAD_ATTRIBUTE_JOB_LIST, which MinGW lacks.
  const Descriptor input = duplicate(handle_of(open_file("NUL", GENERIC_READ)), true);
  const Descriptor output = duplicate(handle_of(descriptors.output), true);
  const auto [first, second, third] = descriptors.sockets;
  std::array<HANDLE, 6> inherited{handle_of(input), handle_of(output)};
  std::vector<Descriptor> others;
  std::wstring words = L"locum-worker";
  for (const int descriptor : {first, second, third, descriptors.memory}) {
    others.push_back(duplicate(handle_of(descriptor), true));
    inherited[others.size() + 1] = handle_of(others.back());
    words += L' ' + std::to_wstring(others.back().get());
  }
  std::array jobs{handle_of(job)};
  StartAttributes attributes(2);
  attributes.set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited);
  attributes.set(job_list, jobs);

  STARTUPINFOEXW start{};
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES | STARTF_FORCEOFFFEEDBACK;
  start.StartupInfo.hStdInput = handle_of(input);
  start.StartupInfo.hStdOutput = start.StartupInfo.hStdError = handle_of(output);
  start.lpAttributeList = attributes.list();
  // In the host's working directory, it could load DLLs from there, and keep it from being removed.
  const std::wstring folder = text_from(GetSystemDirectoryW);
  // A console of its own, unseen, keeps out Ctrl-C, and a driver's compilers open no window.
  constexpr DWORD flags =
      CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION child{};
  if (!CreateProcessW(system_path(program).c_str(), words.data(), nullptr, nullptr, TRUE, flags,
                      environment.data(), folder.c_str(), &start.StartupInfo, &child)) {
    const DWORD error = GetLastError();
    throw_error(error, to_text(program));
  }
  CloseHandle(child.hThread);
  return owned(child.hProcess);
}

const char* name_of_status(DWORD status) {
  constexpr std::pair<DWORD, const char*> names[] = {
      {0xC0000005, "an access violation"}, {0xC000001D, "an illegal instruction"},
      {0xC0000094, "a division by zero"},  {0xC00000FD, "a stack overflow"},
      {0xC0000135, "a missing DLL"},       {0xC0000374, "a corrupt heap"},
      {0xC0000409, "a failed check"},      {0xE06D7363, "an uncaught C++ exception"},
      {status_of_abort, "a call to abort"}};
  for (const auto& [known, name] : names) {
    if (status == known) return name;
  }
  return status >= 0x80000000 ? "an exception" : nullptr;
}

[[noreturn]] void end_with(DWORD status) {
  TerminateProcess(GetCurrentProcess(), status);
  for (;;) Sleep(INFINITE);
}

}  // namespace

Process::Process(const std::filesystem::path& program, const std::vector<std::string>& environment,
                 const WorkerDescriptors& descriptors)
    : job_(create_job()) {
  id_ = start_process(program, environment_block(environment), descriptors, job_).release();
}

bool Process::running() noexcept {
  if (id_ == 0) return false;
  if (WaitForSingleObject(handle_of(id_), 0) == WAIT_TIMEOUT) return true;
  const Descriptor process(std::exchange(id_, 0));
  if (DWORD status = 0; GetExitCodeProcess(handle_of(process), &status)) status_ = status;
  return false;
}

void Process::await_end() noexcept {
  if (id_ != 0) WaitForSingleObject(handle_of(id_), 250);
  running();
}

void Process::kill() noexcept {
  TerminateJobObject(handle_of(job_), 1);  // The job holds a driver's compilers too.
  await_end();
  // A process inside a kernel driver can take any time to die, and the caller must not wait.
  if (id_ != 0) CloseHandle(handle_of(std::exchange(id_, 0)));
}

int Process::signal() const {
  const auto status = static_cast<DWORD>(status_);
  return status_ >= 0 && name_of_status(status) != nullptr ? static_cast<int>(status) : 0;
}

std::string Process::fate() const {
  if (status_ < 0) return "ended";
  if (signal() == 0) return "exited with status " + std::to_string(status_);
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), " (0x%08X)", static_cast<unsigned>(status_));
  return std::string("was ended by ") + name_of_status(static_cast<DWORD>(status_)) + code.data();
}

std::uint64_t fork_generation() { return 0; }  // Windows has no fork.

void on_fork_in_child(void (*)()) {}

WorkerDescriptors inherited_descriptors() {
  WorkerDescriptors descriptors;
  std::string program;
  std::istringstream words(narrow(GetCommandLineW()));
  auto& [first, second, third] = descriptors.sockets;
  if (!(words >> program >> first >> second >> third >> descriptors.memory)) return {};
  descriptors.output = static_cast<int>(HandleToLong(GetStdHandle(STD_OUTPUT_HANDLE)));
  return descriptors;
}

// The job ends the worker with its host. What is left is to let nothing wait for a click.
void become_dependent_child() {
  const WorkerDescriptors descriptors = inherited_descriptors();
  CloseHandle(handle_of(descriptors.memory));
  for (const int socket : descriptors.sockets)
    SetHandleInformation(handle_of(socket), HANDLE_FLAG_INHERIT, 0);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // So that a driver's last words reach the log.
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  SetDllDirectoryW(L"");  // Which takes the working directory out of the search for DLLs.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* exception) -> LONG {
    end_with(exception->ExceptionRecord->ExceptionCode);
  });
  _set_error_mode(_OUT_TO_STDERR);
  std::signal(SIGABRT, [](int) { end_with(status_of_abort); });
}

void end_dependent_child() { end_with(0); }

}  // namespace locum::os
