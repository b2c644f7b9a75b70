target_sources(locum PRIVATE
  block.cpp constants.cpp direct_stages.cpp findings.cpp matrix_profile.cpp programs.cpp
  reference.cpp series.cpp steps.cpp sweep_check.cpp sweep_stage.cpp)
