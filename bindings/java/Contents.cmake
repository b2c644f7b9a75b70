# Puts all of the jar but its classes in CONTENTS: native files by system, and licence texts.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/PrivateLibraries.cmake)

foreach(jar IN LISTS OTHER_JARS)
  file(ARCHIVE_EXTRACT INPUT ${jar} DESTINATION ${CONTENTS}
    PATTERNS META-INF/native META-INF/licenses)
endforeach()

set(folder ${CONTENTS}/META-INF/native/${SYSTEM})
file(REMOVE_RECURSE ${folder})
file(MAKE_DIRECTORY ${folder})

foreach(file IN LISTS LOADED BESIDE)
  cmake_path(GET file FILENAME name)
  file(COPY_FILE ${file} ${folder}/${name})
  if(PATCHELF)  # The run paths still name the build tree.
    execute_process(COMMAND ${PATCHELF} --set-rpath $ORIGIN ${folder}/${name}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()
if(PATCHELF)
  locum_add_private_libraries(${folder})
endif()

# A class loader cannot list a folder, so `index` names each file, and those to load in their order.
file(GLOB others RELATIVE ${folder} ${folder}/*)
foreach(file IN LISTS LOADED)
  cmake_path(GET file FILENAME name)
  list(REMOVE_ITEM others ${name})
  file(APPEND ${folder}/index "load ${name}\n")
endforeach()
foreach(name IN LISTS others)
  file(APPEND ${folder}/index "keep ${name}\n")
endforeach()

file(COPY ${LICENSES}/ DESTINATION ${CONTENTS}/META-INF/licenses)
