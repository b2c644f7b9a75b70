# Gives a shared library the version script `exports`, and keeps it loaded for good.
# Elsewhere, hidden visibility does the first. For the second, the library pins itself on Windows,
# and macOS never unloads one that has thread-local variables.
function(locum_seal target exports)
  # locum_deploy may copy it straight from the build tree.
  set_target_properties(${target} PROPERTIES INSTALL_RPATH ${origin} BUILD_RPATH ${origin})
  if(NOT WIN32 AND NOT APPLE)
    target_link_options(${target} PRIVATE -Wl,-z,nodelete -Wl,--version-script=${exports})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
  endif()
endfunction()

# locum_plugin(name sources...) makes the target plugin_name, in locum-plugin-name.so.
function(locum_plugin name)
  add_library(plugin_${name} MODULE ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME locum-plugin-${name})
  target_link_libraries(plugin_${name} PRIVATE locum::headers)
  locum_seal(plugin_${name} ${PROJECT_SOURCE_DIR}/cmake/plugin.exports)
endfunction()

# Makes each file available to `target` as a string literal: #include "name.cl.inc".
function(locum_embed target)
  foreach(file IN LISTS ARGN)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${file}.inc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/${file} -DOUTPUT=${output}
              -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
      DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    target_sources(${target} PRIVATE ${output})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
