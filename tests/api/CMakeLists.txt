crosscheck_tests(api SERIAL LINKS cli)
target_sources(api_tests PRIVATE ../node/stored_chain.cpp ../cli/program.cpp)
add_dependencies(api_tests crosscheck)

add_test(NAME ExampleClient COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/example_test.py
                                    $<TARGET_FILE:crosscheck>)
set_tests_properties(ExampleClient PROPERTIES RUN_SERIAL ON TIMEOUT 600)
