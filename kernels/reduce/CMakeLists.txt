target_sources(locum PRIVATE
  check.cpp lines.cpp problem.cpp programs.cpp reduce.cpp reduce_stage.cpp reference.cpp state.cpp)
