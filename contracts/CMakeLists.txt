add_subdirectory(scoring)
crosscheck_library(contracts EXCLUDE "^scoring/" LINKS core scoring)
