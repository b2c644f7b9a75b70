add_library(locum_c SHARED calls.cpp handles.cpp own_kernels.cpp)
add_library(locum::c ALIAS locum_c)
target_link_libraries(locum_c PRIVATE locum::locum locum_platform)
target_compile_definitions(locum_c PRIVATE LOCUM_BUILDING_C_LIBRARY)
target_include_directories(locum_c PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/platform/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(locum_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0)
locum_seal(locum_c ${CMAKE_CURRENT_SOURCE_DIR}/c.exports)

install(TARGETS locum_c EXPORT locum)
if(MINGW)  # MSVC can link this too, and looks for it under such a name.
  install(FILES $<TARGET_LINKER_FILE:locum_c> TYPE LIB RENAME locum_c.lib)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
