target_sources(plugin_cpu PRIVATE folds.cpp fusion.cpp overflow.cpp reduce.cpp results.cpp source.cpp tiles.cpp turn.cpp)
