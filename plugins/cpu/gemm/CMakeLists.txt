target_sources(plugin_cpu PRIVATE gemm.cpp micro_kernels.cpp multiplier.cpp pack.cpp workspace.cpp)
