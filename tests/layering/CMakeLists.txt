find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME Layering COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/layering_test.py)
