crosscheck_library(node LINKS contracts consensus credibility p2p PkgConfig::grpc OpenSSL::SSL ${GRPC_REFLECTION_LIBRARY} PkgConfig::rocksdb
                              PkgConfig::toml spdlog::spdlog)
target_link_libraries(node PRIVATE solver Boost::url PkgConfig::pugixml PkgConfig::sqlite PkgConfig::utf8proc)
target_link_libraries(node PRIVATE site_files PkgConfig::prometheus)

foreach(preset mainnet testnet devnet)
  set(preset_file ${PROJECT_SOURCE_DIR}/config/${preset}.toml)
  file(READ ${preset_file} ${preset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_file})
endforeach()
configure_file(preset_files.h.in ${PROJECT_BINARY_DIR}/generated/node/preset_files.h @ONLY)
