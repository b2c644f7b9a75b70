// libFuzzer's way into the readers. The last byte picks how the others are read.
#include <fstream>

#include "any_bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size-- == 0) return 0;
  const std::string file = "fuzzed";
  const auto length = static_cast<std::streamsize>(size);
  std::remove(file.c_str());  // Some file systems sync a file that is truncated.
  std::ofstream(file, std::ios::binary).write(reinterpret_cast<const char*>(data), length);
  locum::cli::read_any_bytes(file, length, data[size]);
  return 0;
}
