crosscheck_library(cli EXCLUDE "^main.cpp$" LINKS node workers lab)
target_compile_definitions(cli PRIVATE CROSSCHECK_VERSION="${PROJECT_VERSION}")

add_executable(crosscheck main.cpp)
# mimalloc takes the place of malloc, which a node under load calls several times for each vote.
find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
target_link_libraries(crosscheck PRIVATE ${MIMALLOC_LIBRARY} cli)
target_precompile_headers(crosscheck REUSE_FROM precompiled)

if(CROSSCHECK_MPI)
  add_executable(crosscheck-mpi main.cpp)
  target_compile_definitions(crosscheck-mpi PRIVATE CROSSCHECK_MPI)
  target_link_libraries(crosscheck-mpi PRIVATE ${MIMALLOC_LIBRARY} cli solver_mpi)
  target_precompile_headers(crosscheck-mpi REUSE_FROM precompiled)
endif()
