# These use locum from outside the checkout, as its users do.
set(settings LOCUM_BUILD=${PROJECT_BINARY_DIR})
foreach(suite IN ITEMS install source wheel)
  locum_add_test(embedding.${suite} COST 300 LABELS embedding ENVIRONMENT ${settings}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
endforeach()

# What only other builds compile, so that clang-tidy has a command for it.
if(LOCUM_LINT_INCLUDES)
  file(GLOB native ${PROJECT_SOURCE_DIR}/bindings/python/native/*.cpp)
  file(GLOB examples ${PROJECT_SOURCE_DIR}/examples/*/*.cpp)
  add_library(lint_only OBJECT ${native} ${examples} host/host.cpp)
  set_source_files_properties(${examples} host/host.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(lint_only SYSTEM PRIVATE ${LOCUM_LINT_INCLUDES})
  target_compile_definitions(lint_only PRIVATE CBLAS_LIBRARY="libblas.so.3")
  locum_add_kernels(lint_only ${PROJECT_SOURCE_DIR}/examples/own-kernel/stencil.cl)
  target_link_libraries(lint_only PRIVATE locum::headers locum_platform)
endif()
