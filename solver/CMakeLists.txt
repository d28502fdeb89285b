crosscheck_library(solver EXCLUDE "^mpi/" LINKS scoring PkgConfig::highway TBB::tbb Eigen3::Eigen)

option(CROSSCHECK_MPI "Build crosscheck-mpi, which shares the solver's work between machines" OFF)
if(CROSSCHECK_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  add_subdirectory(mpi)
endif()
