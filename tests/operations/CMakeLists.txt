add_library(full_disk MODULE full_disk_library.cpp)
# The linter includes each source by its path from the root.
target_include_directories(full_disk PRIVATE ${PROJECT_SOURCE_DIR})

crosscheck_tests(operations SERIAL EXCLUDE "_library.cpp$" LINKS cli test_program)
target_compile_definitions(operations_tests PRIVATE FULL_DISK_LIBRARY="$<TARGET_FILE:full_disk>")
add_dependencies(operations_tests full_disk)
