if(CROSSCHECK_MPI)
  find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
  add_test(NAME Mpi COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/ranks_test.py
                            $<TARGET_FILE:crosscheck> $<TARGET_FILE:crosscheck-mpi>)
  set_tests_properties(Mpi PROPERTIES TIMEOUT 600 RUN_SERIAL TRUE)
endif()
