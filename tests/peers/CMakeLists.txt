crosscheck_tests(peers LINKS cli cluster test_support)
target_sources(peers_tests PRIVATE ../cli/program.cpp)
add_dependencies(peers_tests crosscheck)
