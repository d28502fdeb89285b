crosscheck_tests(scores SERIAL LINKS cli)
target_sources(scores_tests PRIVATE ../cli/program.cpp)
add_dependencies(scores_tests crosscheck)
