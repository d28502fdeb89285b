crosscheck_tests(peers LINKS cli cluster test_support test_program)
