option(CROSSCHECK_FUZZ "Build the libFuzzer program, which needs Clang" OFF)

if(NOT CROSSCHECK_FUZZ)
  crosscheck_library(fuzz_targets EXCLUDE "_test.cpp$" LINKS cluster lab test_support stored_chain)
  crosscheck_tests(fuzz EXCLUDE "(_target|/fuzzer|/target).cpp$" LINKS fuzz_targets)
  return()
endif()

# Sanitizers are slow to compile, so this takes only the sources that the targets reach, and each line as one unit.
add_library(sanitized STATIC)
foreach(line
        "core/*"
        "contracts/*"
        "consensus/* p2p/address p2p/frames p2p/gossip p2p/sim/*"
        "p2p/di* p2p/doorman p2p/greeting p2p/lookup p2p/overlay* p2p/r*"
        "node/exchange/* node/store/*"
        "tests/node/stored_chain"
        "credibility/*"
        "node/index/links node/index/words"
        "node/replica/*"
        "node/runtime/disk_file node/snapshot/cutting node/snapshot/fetch node/snapshot/manifest node/snapshot/snapshot_file"
        "node/config node/genesis_file node/toml_reader"
        "client/cycles client/drafts client/key_file client/queries workers/error_tree workers/moves workers/workings"
        "lab/cell_text lab/csv_parser lab/output_file lab/table_* lab/vote_*"
        "tests/support/* tests/replica/cluster tests/replica/referee tests/replica/test_chain")
  separate_arguments(patterns UNIX_COMMAND ${line})
  list(TRANSFORM patterns REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(GET sources 0 first)
  cmake_path(GET first STEM group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  target_sources(sanitized PRIVATE ${sources})
endforeach()
set_target_properties(sanitized PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
# Clang reports a deprecation inside std::stable_sort.
target_compile_options(sanitized PUBLIC -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                       -fno-sanitize-recover=all -Wno-deprecated-declarations)
target_compile_definitions(sanitized PUBLIC _GLIBCXX_ASSERTIONS)
target_precompile_headers(sanitized PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
target_link_libraries(sanitized PUBLIC messages OpenSSL::Crypto PkgConfig::secp256k1 PkgConfig::sodium
                      PkgConfig::rocksdb Boost::url
                      PkgConfig::utf8proc PkgConfig::toml Boost::json spdlog::spdlog TBB::tbb ${CSV_LIBRARY})

file(GLOB sources CONFIGURE_DEPENDS *target.cpp)
add_executable(fuzzer fuzzer.cpp ${sources})
target_link_libraries(fuzzer PRIVATE sanitized)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
target_precompile_headers(fuzzer REUSE_FROM sanitized)
