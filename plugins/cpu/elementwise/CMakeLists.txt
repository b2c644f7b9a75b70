target_sources(plugin_cpu PRIVATE elementwise.cpp plan.cpp routines.cpp scalar_pass.cpp)
