crosscheck_library(lab LINKS solver credibility ${CSV_LIBRARY} Boost::url PkgConfig::gumbo PkgConfig::pugixml)
