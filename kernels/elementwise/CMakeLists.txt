target_sources(locum PRIVATE
  code.cpp elementwise.cpp error_bounds.cpp expression.cpp parser.cpp program.cpp reference.cpp
  stage.cpp)
