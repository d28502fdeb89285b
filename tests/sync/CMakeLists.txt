crosscheck_tests(sync LINKS cluster)
