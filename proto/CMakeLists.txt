set(generated ${PROJECT_BINARY_DIR}/generated)
set(describe_methods ${CMAKE_CURRENT_SOURCE_DIR}/describe_methods.cmake)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)

foreach(proto ${protos})
  string(REGEX REPLACE "\\.proto$" "" stem ${generated}/${proto})
  list(APPEND message_sources ${stem}.pb.cc)
  add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h DEPENDS ${proto} ${describe_methods}
                     COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated} ${proto}
                     COMMAND ${CMAKE_COMMAND} -D proto=${CMAKE_CURRENT_SOURCE_DIR}/${proto} -D header=${stem}.pb.h
                             -P ${describe_methods})
endforeach()

add_library(messages STATIC ${message_sources})
target_link_libraries(messages PUBLIC common)
target_precompile_headers(messages REUSE_FROM precompiled)

# The generated files alone, for tools that read the code without building it.
add_custom_target(generated_sources DEPENDS ${message_sources})
