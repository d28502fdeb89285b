crosscheck_library(client LINKS consensus contracts PkgConfig::grpc OpenSSL::Crypto)
