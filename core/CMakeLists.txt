crosscheck_library(core LINKS messages OpenSSL::Crypto PkgConfig::secp256k1 PkgConfig::sodium PkgConfig::utf8proc Boost::json)

# The BIP-39 word list, as the elements of an array.
find_file(BIP39_WORD_LIST english.txt PATHS /usr/lib/python3/dist-packages/mnemonic/wordlist NO_DEFAULT_PATH REQUIRED)
file(SHA256 ${BIP39_WORD_LIST} word_list_hash)
if(NOT word_list_hash STREQUAL "2f5eed53a4727b4bf8880d8f3f199efc90e58503646d9ff8eff3a2ed3b24dbda")
  message(FATAL_ERROR "${BIP39_WORD_LIST} is not BIP-39's English list: phrases would restore other keys")
endif()
file(STRINGS ${BIP39_WORD_LIST} words)
list(JOIN words "\",\n\"" words)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/bip39_english.inc CONTENT "\"${words}\"\n")
