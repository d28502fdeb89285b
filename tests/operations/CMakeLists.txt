add_library(full_disk MODULE full_disk_library.cpp)

crosscheck_tests(operations SERIAL EXCLUDE "_library.cpp$" LINKS cli test_program)
target_compile_definitions(operations_tests PRIVATE FULL_DISK_LIBRARY="$<TARGET_FILE:full_disk>")
add_dependencies(operations_tests full_disk)
