// locum-translate, which locum_add_kernels runs: it makes a header and a C++ file of a .cl file.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <span>
#include <sstream>

#include "generated_files.hpp"

namespace locum::user {
namespace {

namespace fs = std::filesystem;

struct Request {
  fs::path input;
  std::string output;  ///< Less its ".hpp", ".cpp" or ".d".
  std::vector<fs::path> include_folders{};
  SourceOptions source{};
  GeneratedOptions generated{};
};

Request read_request(std::span<char*> arguments) {
  if (arguments.size() < 2) throw std::runtime_error("locum_add_kernels runs this, in CMake");
  Request request{arguments[0], arguments[1]};
  for (std::string_view argument : arguments.subspan(2)) {
    const std::string_view flag = argument.substr(0, 2);
    const std::string value(argument.substr(flag.size()));
    if (flag == "-D") {
      const std::size_t equals = value.find('=');
      request.source.defines[value.substr(0, equals)] =
          equals == std::string::npos ? std::string("1") : value.substr(equals + 1);
    } else if (flag == "-I") {
      request.include_folders.emplace_back(value);
    } else if (flag == "-N") {
      request.generated.name_space = value;
    } else if (flag == "-T") {
      request.generated.tolerance = value;
    } else if (flag == "-O") {
      request.generated.owner = value;
    } else {
      throw std::runtime_error("unknown option " + std::string(argument));
    }
  }
  return request;
}

std::string read_whole(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void write_whole(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) throw std::runtime_error("cannot write " + path);
}

std::string escaped_for_make(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

void translate_file(Request request) {
  std::set<std::string> read{request.input.generic_string()};
  request.source.file_name = request.input.generic_string();
  request.source.find_include = [&](const std::string& name, const std::string& from) {
    std::optional<std::pair<std::string, std::string>> found;
    std::vector<fs::path> folders = request.include_folders;
    folders.insert(folders.begin(), fs::path(from).parent_path());
    for (const fs::path& folder : folders) {
      if (found || !fs::is_regular_file(folder / name)) continue;
      const std::string path = fs::canonical(folder / name).generic_string();
      read.insert(path);
      found.emplace(path, read_whole(path));
    }
    return found;
  };
  const Source source(read_whole(request.input), request.source);
  if (source.kernel_names().empty()) {
    throw SourceError(request.source.file_name + ":1: this file has no kernel");
  }
  const GeneratedFiles files = generate_files(source, request.generated);
  std::string rule = escaped_for_make(request.output + ".cpp") + ":";
  for (const std::string& path : read) rule.append(" ").append(escaped_for_make(path));
  write_whole(request.output + ".hpp", files.header);
  write_whole(request.output + ".cpp", files.code);
  write_whole(request.output + ".d", rule + "\n");
}

}  // namespace
}  // namespace locum::user

int main(int count, char** arguments) {
  try {
    locum::user::translate_file(locum::user::read_request({arguments + 1, arguments + count}));
    return 0;
  } catch (const locum::user::SourceError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "locum-translate: " << error.what() << '\n';
  }
  return 1;
}
