target_sources(plugin_cpu PRIVATE
  elements.cpp elementwise.cpp evaluator.cpp exact.cpp plan.cpp routines.cpp scalar_pass.cpp)
# Traps are off while a kernel runs. Unless g++ is told so, it keeps comparisons out of vectors.
set_source_files_properties(exact.cpp TARGET_DIRECTORY plugin_cpu
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-trapping-math>)
