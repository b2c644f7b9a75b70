# Copies the libraries that the plugins in `folder` need into it, under names of their own, so that
# they neither replace nor are replaced by another copy in the same process. It runs PATCHELF.
function(locum_add_private_libraries folder)
  file(GLOB plugins ${folder}/locum-plugin-*.so)
  file(GET_RUNTIME_DEPENDENCIES MODULES ${plugins} RESOLVED_DEPENDENCIES_VAR needed
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

  foreach(original IN LISTS needed)
    cmake_path(GET original FILENAME name)
    string(REGEX REPLACE "^lib" "liblocum-" private ${name})
    file(COPY_FILE ${original} ${folder}/${private})
    execute_process(COMMAND ${PATCHELF} --set-soname ${private} ${folder}/${private}
      COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${PATCHELF} --replace-needed ${name} ${private} ${plugins}
      COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endfunction()
