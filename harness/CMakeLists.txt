pkg_check_modules(HARNESS_LIBRARIES REQUIRED IMPORTED_TARGET
                  glib-2.0 jansson libcurl libpcre2-8 yaml-0.1 zlib)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(harness STATIC ${sources})
target_include_directories(harness PUBLIC .)
target_compile_definitions(harness PUBLIC PCRE2_CODE_UNIT_WIDTH=8)
target_link_libraries(harness PUBLIC textmetrics sandbox PkgConfig::HARNESS_LIBRARIES
                                     ${CSV_LIBRARY} Threads::Threads m)

file(GLOB builtin_tasks CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tasks/*.yaml")
embed_files(harness builtin_tasks ${builtin_tasks})
embed_files(harness starter_task "${CMAKE_CURRENT_SOURCE_DIR}/task/starter.yaml")
file(GLOB builtin_rubrics CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tasks/rubrics/*.yaml")
embed_files(harness builtin_rubrics ${builtin_rubrics})
file(GLOB report_assets CONFIGURE_DEPENDS views/report/assets/*)
embed_files(harness report_assets ${report_assets})

add_executable(assay cli/main.c)
target_link_libraries(assay PRIVATE harness)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
