# These use locum from outside the checkout, as its users do.
set(settings LOCUM_BUILD=${PROJECT_BINARY_DIR})
foreach(suite IN ITEMS install source wheel)
  locum_add_test(embedding.${suite} COST 300 LABELS embedding ENVIRONMENT ${settings}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
endforeach()
