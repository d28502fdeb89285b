set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)

foreach(proto ${protos})
  string(REGEX REPLACE "\\.proto$" "" stem ${generated}/${proto})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(flags --cpp_out=${generated})
  list(APPEND message_sources ${stem}.pb.cc)
  file(STRINGS ${proto} services REGEX "^service ")
  if(services)
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND flags --grpc_out=${generated} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
    list(APPEND stub_sources ${stem}.grpc.pb.cc)
  endif()
  add_custom_command(OUTPUT ${outputs} DEPENDS ${proto}
                     COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${flags} ${proto})
endforeach()

add_library(messages STATIC ${message_sources})
target_link_libraries(messages PUBLIC common)
target_precompile_headers(messages REUSE_FROM precompiled)

add_library(api_stubs STATIC ${stub_sources})
target_link_libraries(api_stubs PUBLIC messages PkgConfig::grpc)
target_precompile_headers(api_stubs REUSE_FROM precompiled)

# The generated files alone, for tools that read the code without building it.
add_custom_target(generated_sources DEPENDS ${message_sources} ${stub_sources})
