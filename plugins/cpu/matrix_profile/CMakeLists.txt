target_sources(plugin_cpu PRIVATE
  direct.cpp general_search.cpp joint_tile.cpp matrix_profile.cpp screen.cpp screen_tile.cpp
  sweep_tile.cpp)
