crosscheck_tests(consensus LINKS consensus)
