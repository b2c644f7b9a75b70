target_sources(plugin_cpu PRIVATE folds.cpp reduce.cpp results.cpp source.cpp tiles.cpp)
