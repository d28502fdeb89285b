# The program as its operator meets it. These share the wallet tests' harness.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME Operating.${name} COMMAND Python3::Interpreter -B ${script} -v)
  set_tests_properties(Operating.${name} PROPERTIES TIMEOUT 600 RUN_SERIAL ON ENVIRONMENT
                       "CROSSCHECK_PROGRAM=$<TARGET_FILE:crosscheck>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/wallet")
endforeach()
