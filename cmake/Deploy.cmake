# locum_deploy(target [DESTINATION folder] [COMPONENT name])
#
# Installs all that `target` needs of locum, with the licence texts, and lets it find them from
# wherever the install is moved. docs/embedding.md has the details.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

# Windows looks for DLLs beside the program, so CMake too puts them in bin and not in lib.
function(_locum_deploy_folder result asked programs)
  if(WIN32 AND (asked STREQUAL "" OR asked STREQUAL "lib" OR asked STREQUAL CMAKE_INSTALL_LIBDIR))
    set(asked ${programs})
  elseif(asked STREQUAL "")
    set(asked lib)
  endif()
  set(${result} ${asked} PARENT_SCOPE)
endfunction()

# The target may be installed with the programs, in the folder itself, or at the top.
function(_locum_deploy_run_path target folder programs)
  set(origin $ORIGIN)
  if(APPLE)
    set(origin @loader_path)
  endif()
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
  foreach(home IN ITEMS ${folder} . ${programs})
    cmake_path(ABSOLUTE_PATH home BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${home} OUTPUT_VARIABLE relative)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${origin}/${relative})
  endforeach()
endfunction()

function(locum_deploy target)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "DESTINATION;COMPONENT" "")
  if(NOT TARGET ${target} OR the_UNPARSED_ARGUMENTS OR the_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "locum_deploy takes a target, and then [DESTINATION folder] [COMPONENT name]")
  endif()
  set(programs bin)
  if(CMAKE_INSTALL_BINDIR)
    set(programs ${CMAKE_INSTALL_BINDIR})
  endif()
  _locum_deploy_folder(folder "${the_DESTINATION}" ${programs})
  _locum_deploy_run_path(${target} ${folder} ${programs})

  # The C and CBLAS libraries are small, and the target may reach them through one of its own.
  set(form TARGET_SONAME_FILE)
  if(WIN32)
    set(form TARGET_FILE)
  endif()
  add_dependencies(${target} locum::locum locum::c locum::cblas)
  get_property(licenses GLOBAL PROPERTY LOCUM_LICENSE_FOLDER)
  if(the_COMPONENT)
    set(component COMPONENT ${the_COMPONENT})
  endif()
  install(CODE "
    set(locum_folder [[${folder}]])
    set(locum_libraries [[$<${form}:locum::locum>]] [[$<${form}:locum::c>]] [[$<${form}:locum::cblas>]])
    set(locum_licenses [[${licenses}]])
    set(locum_system [[${CMAKE_SYSTEM_NAME}]])
    set(locum_prefixes [[${CMAKE_PREFIX_PATH}]])
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])
    include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/DeployFiles.cmake]])" ${component})
endfunction()

cmake_policy(POP)
