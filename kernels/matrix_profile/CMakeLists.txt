target_sources(locum PRIVATE
  arguments.cpp beginning.cpp block.cpp constants.cpp direct_stages.cpp encoding.cpp
  matrix_profile.cpp merge.cpp metric.cpp programs.cpp query.cpp reference.cpp series.cpp steps.cpp
  sweep_check.cpp sweep_stage.cpp)
