crosscheck_tests(analysis LINKS lab)
