cmake_minimum_required(VERSION 3.25)
project(crosscheck VERSION 0.1.0 LANGUAGES CXX C)

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)
include(cmake/targets.cmake)

foreach(folder proto core contracts consensus p2p solver credibility client workers web node lab cli packaging)
  add_subdirectory(${folder})
endforeach()

option(CROSSCHECK_TESTS "Build the tests and benchmarks" ON)
if(CROSSCHECK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
