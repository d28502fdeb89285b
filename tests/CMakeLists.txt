find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_common INTERFACE)
target_link_libraries(test_common INTERFACE common GTest::gmock GTest::gtest_main rapidcheck)
# Tests are many and short, so they are compiled for the compiler's speed. The code they test stays optimised.
target_compile_options(test_common INTERFACE -O0)

add_library(test_precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(test_precompiled PRIVATE test_common)
target_precompile_headers(test_precompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h <gtest/gtest.h>
                          <gmock/gmock.h>)

function(compile_as_tests target)
  target_link_libraries(${target} PRIVATE test_common)
  target_precompile_headers(${target} REUSE_FROM test_precompiled)
  target_compile_definitions(${target} PRIVATE CROSSCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             CROSSCHECK_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/crosscheck")
endfunction()

# crosscheck_tests(FOLDER [SERIAL] [EXCLUDE regex] LINKS targets...): the program FOLDER_tests, from every source in
# tests/FOLDER.
function(crosscheck_tests folder)
  cmake_parse_arguments(arg "SERIAL" "EXCLUDE" "LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  add_executable(${folder}_tests ${sources})
  compile_as_tests(${folder}_tests)
  target_link_libraries(${folder}_tests PRIVATE ${arg_LINKS})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 RUN_SERIAL ${arg_SERIAL})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
