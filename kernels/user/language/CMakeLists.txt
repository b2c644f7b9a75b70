# It needs no symbol of liblocum, so that the build tool can have it too.
add_library(locum_language OBJECT
  constant.cpp declarations.cpp device_text.cpp macros.cpp outline.cpp own_elements.cpp
  predefined.cpp preprocessor.cpp signature.cpp source.cpp token.cpp types.cpp)
target_include_directories(locum_language INTERFACE ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(locum_language PUBLIC locum::headers)

set(complex ${PROJECT_SOURCE_DIR}/plugins/opencl/elementwise/complex.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/complex.cl.inc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${complex} -DOUTPUT=${embedded}
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${complex} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
target_sources(locum_language PRIVATE ${embedded})
target_include_directories(locum_language PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
