crosscheck_tests(core LINKS core)
