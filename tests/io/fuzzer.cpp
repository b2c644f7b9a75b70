// libFuzzer's way into the readers. The last byte picks how the others are read.
#include <cstdlib>
#include <fstream>

#include "any_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size-- == 0) return 0;
  const std::string file = "fuzzed";
  // Left to itself, the fuzzer soon loses the first bytes of a .npy file, and explores tables.
  static const char* const start = std::getenv("LOCUM_FUZZ_START");
  const std::string bytes = (start != nullptr ? start : "") + std::string(data, data + size);
  std::remove(file.c_str());  // Some file systems sync a file that is truncated.
  std::ofstream(file, std::ios::binary) << bytes;
  locum::cli::read_any_bytes(file, std::ssize(bytes), data[size]);
  return 0;
}
