crosscheck_library(cli EXCLUDE "^main.cpp$" LINKS node workers lab)
