crosscheck_tests(wallet LINKS node stored_chain)

# The program as its users meet it: through a shell, a terminal, files and JSON.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME Wallet.${name} COMMAND Python3::Interpreter -B ${script} -v)
  set_tests_properties(Wallet.${name} PROPERTIES TIMEOUT 600 RUN_SERIAL ON
                       ENVIRONMENT CROSSCHECK_PROGRAM=$<TARGET_FILE:crosscheck>)
endforeach()
