crosscheck_tests(scores SERIAL LINKS cli test_program)
