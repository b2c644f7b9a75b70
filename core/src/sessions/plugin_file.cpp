// Loads a plugin's file, and checks its table.
#include "sessions/plugin_file.hpp"

#include <string_view>

#include "locum/array.hpp"
#include "locum/text.hpp"

#include "platform/float_mode.hpp"
#include "platform/library.hpp"
#include "platform/paths.hpp"

namespace locum::detail {
namespace {

static_assert(static_cast<int>(Outcome::timed_out) == LOCUM_TIMED_OUT);
static_assert(static_cast<int>(DType::boolean) == LOCUM_BOOL);

[[noreturn]] void refuse(const std::filesystem::path& file, const std::string& reason) {
  throw Failure{Outcome::unsupported, concat("cannot load ", os::to_text(file), ": ", reason)};
}

bool is_backend_name(std::string_view name) {
  return !name.empty() && name != "auto" &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

void check_table(const locum_plugin& table, const std::filesystem::path& file) {
  if (table.abi_version == 0 || table.abi_version > LOCUM_ABI_VERSION) {
    refuse(file, concat("it has ABI version ", table.abi_version, ", and this locum has ",
                        LOCUM_ABI_VERSION));
  }
  if (!table.create || !table.destroy || !table.list_devices || !table.list_variants ||
      !table.run) {
    refuse(file, "its table lacks a required function");
  }
  const int memory_functions = !!table.allocate + !!table.free + !!table.write + !!table.read;
  if (memory_functions % 4 != 0) refuse(file, "it has only some of the four memory functions");
  if (!is_backend_name(text_or_empty(table.name))) {
    refuse(file, concat("'", text_or_empty(table.name), "' is not a valid backend name"));
  }
}

}  // namespace

locum_plugin load_plugin(const std::filesystem::path& file) {
  if (os::is_truncated_library(file)) refuse(file, "the file is truncated");
  const locum_plugin* table = nullptr;
  try {
    const os::DefaultFloatMode mode;  // A library built with fast-math changes it on loading.
    void* const entry = os::load_entry_point(file, "locum_plugin_entry");
    table = reinterpret_cast<decltype(&locum_plugin_entry)>(entry)(LOCUM_ABI_VERSION);
  } catch (const std::exception& error) {
    refuse(file, error.what());
  }
  if (table == nullptr) refuse(file, concat("it refuses ABI version ", LOCUM_ABI_VERSION));
  const locum_plugin copy = read_sized(table);
  check_table(copy, file);
  return copy;
}

std::vector<ListedUnit> list_units(const locum_plugin& plugin) {
  if (plugin.list_units == nullptr) return {{plugin.name, {}}};
  std::vector<ListedUnit> units;
  const auto add = [](void* list, const locum_unit* theirs) {
    const locum_unit unit = read_sized(theirs);
    ListedUnit& listed = static_cast<std::vector<ListedUnit>*>(list)->emplace_back();
    listed.name = text_or_empty(unit.name);
    for (auto setting = unit.environment; setting != nullptr && *setting != nullptr; ++setting) {
      listed.environment.emplace_back(*setting);
    }
  };
  call_plugin([&](locum_status* status) { return plugin.list_units(add, &units, status); });
  return units;
}

}  // namespace locum::detail
