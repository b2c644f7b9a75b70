# What lets others find an install: a CMake package, pkg-config files and a .deb. None of them holds
# an absolute path, so the install can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/locum)
install(EXPORT locum NAMESPACE locum:: FILE locum-targets.cmake DESTINATION ${package_folder})
file(RELATIVE_PATH licenses ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/locum
  ${CMAKE_INSTALL_FULL_DATADIR}/licenses/locum)
configure_file(cmake/locum-config.cmake.in locum-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/locum-config.cmake cmake/AddKernels.cmake cmake/Deploy.cmake
  cmake/DeployFiles.cmake DESTINATION ${package_folder})
write_basic_package_version_file(locum-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/locum-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library IN ITEMS locum locum_c)
  configure_file(cmake/locum.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES LICENSE TYPE DOC)
install(DIRECTORY ${license_folder}/ DESTINATION ${CMAKE_INSTALL_DATADIR}/licenses/locum)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  if(WIN32 OR APPLE)
    set(CPACK_GENERATOR ZIP)
    string(TOLOWER locum-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
      CPACK_PACKAGE_FILE_NAME)
  endif()
  set(CPACK_PACKAGE_CONTACT "The locum maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Matrix profiles, reductions, expressions and GEMM, with fallback.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS opencl-icd)
  include(CPack)
endif()
