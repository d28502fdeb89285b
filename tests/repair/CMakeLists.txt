crosscheck_tests(repair LINKS cluster)
