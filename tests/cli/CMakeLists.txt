crosscheck_tests(cli SERIAL LINKS cli)
add_dependencies(cli_tests crosscheck)
