crosscheck_tests(contracts LINKS test_support)
