crosscheck_library(scoring LINKS core)
