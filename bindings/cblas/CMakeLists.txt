add_library(locum_cblas SHARED cblas.cpp finish.cpp loops.cpp)
add_library(locum::cblas ALIAS locum_cblas)
target_link_libraries(locum_cblas PRIVATE locum::locum locum_platform)
set_target_properties(locum_cblas PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME cblas)
locum_seal(locum_cblas ${CMAKE_CURRENT_SOURCE_DIR}/cblas.exports)
install(TARGETS locum_cblas EXPORT locum)
