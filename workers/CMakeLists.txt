crosscheck_library(workers LINKS client solver spdlog::spdlog)
