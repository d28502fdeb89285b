crosscheck_library(node LINKS contracts consensus p2p api_stubs ${GRPC_REFLECTION_LIBRARY} PkgConfig::rocksdb
                              PkgConfig::toml spdlog::spdlog)
