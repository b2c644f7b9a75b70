target_sources(plugin_cpu PRIVATE elementwise.cpp mend.cpp plan.cpp routines.cpp)
