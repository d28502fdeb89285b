# What every target is compiled with. One precompiled header serves them all, so their flags must agree.
add_library(common INTERFACE)
target_include_directories(common INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(common SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(common INTERFACE fmt::fmt protobuf::libprotobuf Boost::headers Threads::Threads)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(precompiled PRIVATE common)
target_precompile_headers(precompiled PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)

# crosscheck_library(NAME [EXCLUDE regex] LINKS targets...): a library of every source below the current folder.
function(crosscheck_library name)
  cmake_parse_arguments(arg "" "EXCLUDE" "LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  add_library(${name} STATIC ${sources} ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PUBLIC common ${arg_LINKS})
  target_precompile_headers(${name} REUSE_FROM precompiled)
endfunction()
