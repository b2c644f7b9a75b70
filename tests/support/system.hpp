// What tests need of the operating system. posix.cpp and windows.cpp define it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace locum::test {

int process_id();
std::filesystem::path this_program();

/// This process's children, zombies among them.
std::vector<int> children();
bool is_alive(int process);
void kill_process(int process);
std::ptrdiff_t open_descriptors();

/// Removes the variable if there is no value.
void set_variable(const std::string& name, const std::optional<std::string>& value);

/// The file that a variable names, made if need be, and mapped for good.
void* map_file_named_by(const char* variable, std::size_t bytes);

/// Ends the process as a stray pointer would.
void crash();

/// Makes invalid operations, division by zero and overflow trap, where the processor can.
void trap_float_errors(bool on);

/// How the system, or locum, words things.
#ifdef _WIN32
inline const std::string library_ending = ".dll";
inline constexpr const char* words_for_crash = "an access violation (0xC0000005)";
inline constexpr const char* words_for_abort = "a call to abort (0x40000015)";
inline constexpr const char* words_for_no_library = "(Windows error 193)";
#else
inline const std::string library_ending = ".so";
inline constexpr const char* words_for_crash = "SIGSEGV";
inline constexpr const char* words_for_abort = "SIGABRT";
#ifdef __APPLE__
inline constexpr const char* words_for_no_library = "mach-o file";
#else
inline constexpr const char* words_for_no_library = "invalid ELF header";
#endif
#endif

}  // namespace locum::test
