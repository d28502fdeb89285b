crosscheck_tests(client LINKS client)
