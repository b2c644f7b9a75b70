target_sources(locum PRIVATE
  arguments.cpp block.cpp constants.cpp direct_stages.cpp encoding.cpp findings.cpp
  matrix_profile.cpp merge.cpp metric.cpp programs.cpp reference.cpp regimes.cpp search.cpp
  series.cpp steps.cpp sweep_check.cpp sweep_stage.cpp)
