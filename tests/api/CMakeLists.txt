crosscheck_tests(api SERIAL LINKS cli stored_chain test_program)

add_test(NAME ExampleClient COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/example_test.py
                                    $<TARGET_FILE:crosscheck>)
add_test(NAME OddRequests COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/odd_requests_test.py
                                  $<TARGET_FILE:crosscheck>)
set_tests_properties(ExampleClient OddRequests PROPERTIES RUN_SERIAL ON TIMEOUT 600)
