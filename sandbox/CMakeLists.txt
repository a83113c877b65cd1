add_library(sandbox INTERFACE)
target_include_directories(sandbox INTERFACE include)
