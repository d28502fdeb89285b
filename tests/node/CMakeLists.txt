crosscheck_tests(node LINKS node)
