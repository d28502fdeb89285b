crosscheck_library(p2p LINKS core Boost::url OpenSSL::SSL spdlog::spdlog)
