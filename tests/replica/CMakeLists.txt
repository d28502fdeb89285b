crosscheck_tests(replica LINKS node)
