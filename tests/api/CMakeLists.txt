crosscheck_tests(api LINKS node client)
target_sources(api_tests PRIVATE ../node/stored_chain.cpp)
