crosscheck_library(consensus LINKS core)
