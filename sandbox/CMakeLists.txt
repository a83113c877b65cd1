add_library(sandbox INTERFACE)
