crosscheck_library(cli EXCLUDE "^main.cpp$" LINKS node workers lab)
target_compile_definitions(cli PRIVATE CROSSCHECK_VERSION="${PROJECT_VERSION}")

add_executable(crosscheck main.cpp)
target_link_libraries(crosscheck PRIVATE cli)
target_precompile_headers(crosscheck REUSE_FROM precompiled)
