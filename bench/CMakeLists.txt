find_package(benchmark REQUIRED)

# Each NAME_bench.cpp is a program, built on request: ninja -C build NAME_bench.
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE cli test_support benchmark::benchmark_main)
  target_precompile_headers(${name} REUSE_FROM precompiled)
endforeach()

foreach(name solver_race solver_times)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE lab)
  target_precompile_headers(${name} REUSE_FROM precompiled)
endforeach()
target_link_libraries(api_bench PRIVATE cli)
add_dependencies(api_bench crosscheck)
target_sources(reader_bench PRIVATE ../tests/node/stored_chain.cpp)
