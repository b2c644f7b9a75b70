target_sources(plugin_cpu PRIVATE user.cpp)
