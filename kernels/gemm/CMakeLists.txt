target_sources(locum PRIVATE gemm.cpp overlap.cpp programs.cpp reference.cpp stage.cpp)
