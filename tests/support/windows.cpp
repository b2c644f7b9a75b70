// The tests' view of Windows.
#include <xmmintrin.h>

#include <cstdlib>

#include "platform/windows/system.hpp"
#include "support/system.hpp"
// It needs windows.h first.
#include <tlhelp32.h>

namespace locum::test {

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

std::filesystem::path this_program() {
  return os::text_from(
      [](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
}

// A parent's number may be that of an earlier process, so the name is checked too.
std::vector<int> children() {
  const os::Descriptor all = os::owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  std::vector<int> found;
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = Process32FirstW(handle_of(all), &entry); more;
       more = Process32NextW(handle_of(all), &entry)) {
    const auto process = static_cast<int>(entry.th32ProcessID);
    if (entry.th32ParentProcessID == GetCurrentProcessId() && is_alive(process) &&
        std::wstring_view(entry.szExeFile).starts_with(L"locum")) {
      found.push_back(process);
    }
  }
  return found;
}

bool is_alive(int process) {
  const os::Descriptor handle = os::owned(OpenProcess(SYNCHRONIZE, FALSE, process));
  return handle.is_open() && WaitForSingleObject(handle_of(handle), 0) == WAIT_TIMEOUT;
}

void kill_process(int process) {
  const os::Descriptor handle = os::owned(OpenProcess(PROCESS_TERMINATE, FALSE, process));
  if (handle.is_open()) TerminateProcess(handle_of(handle), 9);
}

// Wine's GetProcessHandleCount always says 0. Handles are small multiples of four.
std::ptrdiff_t open_descriptors() {
  std::ptrdiff_t count = 0;
  DWORD flags = 0;
  for (int number = 4; number < 8192; number += 4) {
    count += GetHandleInformation(os::handle_of(number), &flags) != 0;
  }
  return count;
}

// This sets both the process's environment and the C library's copy.
void set_variable(const std::string& name, const std::optional<std::string>& value) {
  _wputenv(os::widen(name + '=' + value.value_or("")).c_str());
}

void* map_file_named_by(const char* variable, std::size_t bytes) {
  const os::Descriptor file = os::open_file(_wgetenv(os::widen(variable).c_str()),
                                            GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
  if (!file.is_open()) std::abort();
  const os::Descriptor mapping = os::owned(CreateFileMappingW(
      handle_of(file), nullptr, PAGE_READWRITE, 0, static_cast<DWORD>(bytes), nullptr));
  return MapViewOfFile(handle_of(mapping), FILE_MAP_WRITE, 0, 0, bytes);
}

void crash() {
  volatile int* volatile nowhere = nullptr;
  *nowhere = 0;
}

void trap_float_errors(bool on) {
  constexpr unsigned masks = _MM_MASK_INVALID | _MM_MASK_DIV_ZERO | _MM_MASK_OVERFLOW;
  _mm_setcsr(on ? _mm_getcsr() & ~masks : _mm_getcsr() | masks);
}

}  // namespace locum::test
