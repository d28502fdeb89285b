# Runs the real program, for every test that links this.
add_library(test_program STATIC program.cpp)
compile_as_tests(test_program)
target_link_libraries(test_program PUBLIC cli)
add_dependencies(test_program crosscheck)

crosscheck_tests(cli SERIAL EXCLUDE "/program.cpp$" LINKS cli test_program)
