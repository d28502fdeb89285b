crosscheck_tests(lab LINKS lab)
