target_sources(locum PRIVATE
  check.cpp fused.cpp lines.cpp problem.cpp programs.cpp reduce.cpp reduce_stage.cpp reference.cpp
  request.cpp state.cpp)
