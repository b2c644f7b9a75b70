target_sources(plugin_cpu PRIVATE
  direct.cpp general_search.cpp joint_tile.cpp matrix_profile.cpp sweep_tile.cpp)
