crosscheck_tests(index LINKS cli PkgConfig::pugixml)
target_sources(index_tests PRIVATE ../api/serving.cpp ../cli/program.cpp ../node/stored_chain.cpp)
add_dependencies(index_tests crosscheck)
