add_library(locum_translation OBJECT
  calls.cpp context.cpp expressions.cpp generated_files.cpp initializers.cpp memory_builtins.cpp
  numeric_builtins.cpp operators.cpp places.cpp program.cpp statements.cpp value.cpp variables.cpp)
target_link_libraries(locum_translation PUBLIC locum_language)
# It takes milliseconds to run, and optimising it would add to every build of locum.
target_compile_options(locum_translation PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)

add_executable(locum_translate main.cpp)
add_executable(locum::translate ALIAS locum_translate)
target_link_libraries(locum_translate PRIVATE locum_translation locum_language)
set_target_properties(locum_translate PROPERTIES EXPORT_NAME translate OUTPUT_NAME locum-translate
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
locum_add_manifest(locum_translate)
install(TARGETS locum_translate EXPORT locum DESTINATION ${module_folder})
