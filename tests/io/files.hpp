// Scratch files and hand-made .npy bytes for the tests of cli/io.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "io/input.hpp"
#include "locum/error.hpp"
#include "locum/text.hpp"
#include "support/system.hpp"

namespace locum::cli {

/// Gives each test an empty folder.
class WithFolder : public testing::Test {
 protected:
  WithFolder() { std::filesystem::create_directories(folder_); }
  ~WithFolder() override { std::filesystem::remove_all(folder_); }

  std::string path(std::string_view name) const { return (folder_ / name).string(); }

  std::string save(std::string_view bytes, std::string_view name = "data") const {
    std::filesystem::remove(path(name));  // Some file systems sync a file that is truncated.
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string load(std::string_view name) const {
    std::ifstream file(path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }

 private:
  std::filesystem::path folder_ =
      detail::concat(testing::TempDir(), "locum-io-", test::process_id());
};

/// The message of the `Error` that `action` must throw.
template <class Action>
std::string error_of(Action action, Outcome expected = Outcome::bad_argument) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_TRUE(error.outcome() == expected) << error.what();
    return error.what();
  }
  return "(nothing was thrown)";
}

template <class T = double>
std::vector<T> elements(const Array& array) {
  return {array.values<T>().begin(), array.values<T>().end()};
}

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

inline std::string npy(std::string_view descr, std::string_view shape, std::string_view data,
                       bool fortran = false, char version = 1) {
  const std::string header =
      detail::concat("{'descr': ", descr, ", 'fortran_order': ", fortran ? "True" : "False",
                     ", 'shape': ", shape, "}\n");
  return detail::concat("\x93NUMPY", version, '\0', static_cast<char>(header.size()),
                        std::string(version == 1 ? 1 : 3, '\0'), header, data);
}

}  // namespace locum::cli
