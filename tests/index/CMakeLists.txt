crosscheck_tests(index LINKS cli PkgConfig::pugixml stored_chain test_program)
target_sources(index_tests PRIVATE ../api/serving.cpp)
