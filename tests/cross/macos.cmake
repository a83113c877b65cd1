# macOS on Arm, as far as archives. zig has the system's headers, and Debian's stand in for those
# of the libraries. Nothing can be linked.
set(CMAKE_SYSTEM_NAME Darwin)
set(zig "$ENV{ZIG}")
set(CMAKE_C_COMPILER "${zig}" cc -target aarch64-macos)
set(CMAKE_CXX_COMPILER "${zig}" c++ -target aarch64-macos)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_INSTALL_NAME_TOOL /bin/false) # which CMake demands, and only linking uses
include("${CMAKE_CURRENT_LIST_DIR}/libraries.cmake")
