/* Plain C plugins that must be refused: one from the future, and one with an empty table. */
#include "locum/plugin.h"

const locum_plugin* locum_plugin_entry(uint32_t host_abi_version) {
  static locum_plugin table;
  table.struct_size = sizeof table;
  table.abi_version = host_abi_version + VERSIONS_AHEAD;
  table.name = "odd";
  return &table;
}
