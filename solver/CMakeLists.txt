crosscheck_library(solver LINKS scoring PkgConfig::highway TBB::tbb Eigen3::Eigen)
