add_subdirectory(language)
add_subdirectory(translator)

target_sources(locum PRIVATE
  arrays.cpp comparison.cpp kernel.cpp launch_stage.cpp plan.cpp proof.cpp sizes.cpp stand_in.cpp
  state.cpp values.cpp)
target_link_libraries(locum PRIVATE locum_language)
