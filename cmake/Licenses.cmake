# Gathers the licence texts of what goes into the binaries. Every kind of package copies the folder.
set(license_folder ${PROJECT_BINARY_DIR}/licenses)
set_property(GLOBAL PROPERTY LOCUM_LICENSE_FOLDER ${license_folder})  # For locum_deploy.
file(MAKE_DIRECTORY ${license_folder})

# locum_add_license(name candidate...) takes the first candidate that exists.
function(locum_add_license name)
  foreach(candidate IN LISTS LOCUM_LICENSE_${name} ARGN)
    if(EXISTS ${candidate})
      configure_file(${candidate} ${license_folder}/${name}.txt COPYONLY)
      # Debian's notices refer to this text, and leave it out.
      file(STRINGS ${candidate} refers REGEX "common-licenses/Apache-2.0")
      if(refers)
        locum_add_license(Apache-2.0 /usr/share/common-licenses/Apache-2.0)
      endif()
      return()
    endif()
  endforeach()
  message(WARNING "Packages will lack the licence of ${name}. Set LOCUM_LICENSE_${name} to its file.")
endfunction()

locum_add_license(locum ${PROJECT_SOURCE_DIR}/LICENSE)
if(MINGW)  # Its start-up code and threads are linked in.
  locum_add_license(mingw-w64 /usr/share/doc/mingw-w64-common/copyright)
endif()
