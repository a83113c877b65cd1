pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
# The archive, where there is one, frees the wheel and the program from a shared library.
find_library(UTF8PROC_ARCHIVE NAMES libutf8proc.a utf8proc HINTS ${UTF8PROC_LIBDIR} REQUIRED)

# What the program, the tests and the Python extension link: internal functions are reachable.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(textmetrics STATIC ${sources})
target_include_directories(textmetrics PUBLIC include PRIVATE src ${UTF8PROC_INCLUDE_DIRS})
target_compile_definitions(textmetrics PRIVATE TM_VERSION="${PROJECT_VERSION}")
target_compile_options(textmetrics PRIVATE -fno-semantic-interposition)
target_link_libraries(textmetrics PRIVATE ${UTF8PROC_ARCHIVE} Threads::Threads m)
set_target_properties(textmetrics PROPERTIES POSITION_INDEPENDENT_CODE ON
                                             C_VISIBILITY_PRESET hidden)

if(ASSAY_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)
  add_subdirectory(package)
endif()
