target_sources(locum PRIVATE
  arguments.cpp backwards.cpp beginning.cpp block.cpp bounded_profile.cpp constants.cpp copies.cpp
  direct_stages.cpp encoding.cpp joint_pairs.cpp matrix_profile.cpp merge.cpp metric.cpp
  multi_profile.cpp neighbors.cpp pairs.cpp phases.cpp programs.cpp query.cpp reference.cpp
  screen_costs.cpp screen_pairs.cpp screening.cpp series.cpp steps.cpp sweep_check.cpp
  sweep_stage.cpp)
