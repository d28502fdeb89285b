crosscheck_library(lab LINKS solver ${CSV_LIBRARY} Boost::url PkgConfig::gumbo PkgConfig::pugixml)
