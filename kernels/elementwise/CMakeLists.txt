target_sources(locum PRIVATE
  code.cpp elementwise.cpp expression.cpp judge.cpp parser.cpp program.cpp reference.cpp stage.cpp)
