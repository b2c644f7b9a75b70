target_sources(locum PRIVATE
  code.cpp elementwise.cpp error_bounds.cpp functions.cpp node.cpp parser.cpp program.cpp
  reference.cpp stage.cpp subscripts.cpp typing.cpp)
