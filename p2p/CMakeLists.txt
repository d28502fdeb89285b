crosscheck_library(p2p LINKS core OpenSSL::SSL spdlog::spdlog)
