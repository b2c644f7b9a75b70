target_sources(plugin_cpu PRIVATE direct.cpp matrix_profile.cpp sweep_tile.cpp)
