pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(textmetrics STATIC ${sources})
target_include_directories(textmetrics PUBLIC include PRIVATE src)
target_compile_definitions(textmetrics PRIVATE TM_VERSION="${PROJECT_VERSION}")
target_link_libraries(textmetrics PRIVATE PkgConfig::UTF8PROC Threads::Threads m)
