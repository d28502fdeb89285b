crosscheck_tests(credibility LINKS lab)
