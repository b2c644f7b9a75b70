# These need no liblocum, and so none of the harness.
add_executable(test_user_language language_test.cpp)
target_link_libraries(test_user_language PRIVATE locum_language GTest::gmock_main)
locum_add_test(user.language COMMAND test_user_language)
