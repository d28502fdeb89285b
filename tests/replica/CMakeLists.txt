# Optimised, unlike the tests: the simulator spends its time here.
crosscheck_library(cluster EXCLUDE "_test.cpp$" LINKS node)
crosscheck_tests(replica EXCLUDE "/(cluster|referee|test_chain).cpp$" LINKS cluster)
