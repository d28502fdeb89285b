crosscheck_library(core LINKS messages OpenSSL::Crypto PkgConfig::secp256k1 PkgConfig::sodium PkgConfig::utf8proc Boost::json)
