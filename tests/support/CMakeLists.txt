# A chain in memory, for the tests of the contracts and the workers and for the judge's benchmark. It is optimised like
# the program, since exhaustive tests spend their time here.
crosscheck_library(test_support LINKS workers)
