# The demo's cheats are the opponents here.
crosscheck_tests(workers LINKS test_support cli)
