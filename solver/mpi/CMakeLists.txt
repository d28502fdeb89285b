crosscheck_library(solver_mpi LINKS solver)
# The C library, so that the flags stay those of the precompiled header.
target_link_libraries(solver_mpi PRIVATE ${MPI_C_LIBRARIES})
target_include_directories(solver_mpi SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(solver_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
