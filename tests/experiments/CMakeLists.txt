crosscheck_tests(experiments LINKS lab)
