crosscheck_library(client LINKS consensus contracts api_stubs)
