crosscheck_library(credibility LINKS p2p)
