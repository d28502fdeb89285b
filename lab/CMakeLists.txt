crosscheck_library(lab LINKS solver ${CSV_LIBRARY})
