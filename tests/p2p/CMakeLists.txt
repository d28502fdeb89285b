crosscheck_tests(p2p LINKS p2p)
