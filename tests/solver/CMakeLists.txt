crosscheck_tests(solver LINKS solver)
