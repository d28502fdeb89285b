# A chain in a real store, which other tests and the benchmarks use too.
crosscheck_library(stored_chain EXCLUDE "_test.cpp$" LINKS node)
crosscheck_tests(node EXCLUDE "/stored_chain.cpp$" LINKS node stored_chain)
