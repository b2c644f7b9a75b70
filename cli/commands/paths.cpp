// Compares each output with the inputs and the other outputs.
#include "commands/paths.hpp"

#include <algorithm>
#include <span>

#include "commands/context.hpp"
#include "io/npy.hpp"
#include "io/source.hpp"
#include "platform/output_files.hpp"
#include "platform/paths.hpp"
#include "platform/streams.hpp"

namespace locum::cli {
namespace {

using PathList = std::span<const std::optional<std::string>>;

bool holds_npy(const std::string& path) {
  Source source(path, {});
  return is_npy(source);
}

void check_output(const std::string& output, PathList inputs, PathList outputs, bool in_place) {
  // A shell may have redirected a standard stream to one of the files.
  const auto file = [](const std::string& path, os::StandardStream stream) {
    return path == "-" ? os::path_of(stream) : os::to_path(path);
  };
  const std::filesystem::path target = file(output, os::StandardStream::output);
  for (const auto& input : inputs) {
    if (!input || !os::would_replace(target, file(*input, os::StandardStream::input))) continue;
    if (in_place && holds_npy(os::to_text(target))) continue;
    refuse(output + " is an input of this command; choose another name for the output");
  }
  for (const auto& other : outputs) {
    if (other == "-" && output == "-") refuse("standard output can take only one of the outputs");
    if (other && os::would_replace(target, file(*other, os::StandardStream::output))) {
      refuse(output + " is named for two outputs; choose another name for one");
    }
  }
}

}  // namespace

void check_paths(const Paths& paths) {
  if (std::ranges::count(paths.inputs, std::optional<std::string>("-")) > 1) {
    refuse("standard input can give only one of the inputs; save the other to a file");
  }
  for (std::size_t at = 0; at < paths.outputs.size(); ++at) {
    const auto& output = paths.outputs[at];
    if (output)
      check_output(*output, paths.inputs, PathList(paths.outputs).first(at), paths.in_place);
  }
}

void check_report_path(const std::string& report, const Paths& paths) {
  check_output(report, paths.inputs, paths.outputs, false);
}

}  // namespace locum::cli
