# The archive, where there is one, frees the wheel and the program from a shared library.
find_library(UTF8PROC_ARCHIVE NAMES libutf8proc.a utf8proc HINTS ${UTF8PROC_LIBDIR} REQUIRED)

# What the program, the tests and the Python extension link: internal functions are reachable.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(textmetrics STATIC ${sources})
target_include_directories(textmetrics PUBLIC include PRIVATE src ${UTF8PROC_INCLUDE_DIRS})
target_compile_definitions(textmetrics PRIVATE TM_VERSION="${PROJECT_VERSION}")
target_compile_options(textmetrics PRIVATE $<$<BOOL:${LINUX}>:-fno-semantic-interposition>)
target_link_libraries(textmetrics PRIVATE ${UTF8PROC_ARCHIVE} PkgConfig::GMP Threads::Threads m)
set_target_properties(textmetrics PROPERTIES POSITION_INDEPENDENT_CODE ON
                                             C_VISIBILITY_PRESET hidden)

# Whatever holds a copy of utf8proc carries its notice.
find_file(UTF8PROC_NOTICE NAMES copyright LICENSE.md NO_DEFAULT_PATH
          PATHS /usr/share/doc/libutf8proc-dev /usr/share/licenses/utf8proc)
if(UTF8PROC_NOTICE)
  install(FILES "${UTF8PROC_NOTICE}" TYPE DOC RENAME LICENSE.utf8proc)
  install(FILES "${UTF8PROC_NOTICE}" DESTINATION textmetrics RENAME LICENSE.utf8proc ${IN_WHEEL})
endif()

if(ASSAY_PYTHON)
  add_subdirectory(python)
endif()
add_subdirectory(package)
