# A folder is the target harness_FOLDER, and uses the folders and libraries that follow its name.
# tests/lint/direction.py reads these calls, and rejects an include of any other folder.
function(harness_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
  list(TRANSFORM _USES PREPEND harness_)
  add_library(harness_${name} STATIC ${sources})
  target_include_directories(harness_${name} PUBLIC .)
  target_link_libraries(harness_${name} PUBLIC ${_USES} ${_LIBRARIES})
endfunction()

harness_folder(base LIBRARIES textmetrics PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::CRYPTO
                              PkgConfig::YAML simdjson::simdjson Threads::Threads m)
harness_folder(data USES base LIBRARIES PkgConfig::CURL PkgConfig::ZLIB ${CSV_LIBRARY}
                                        ${JQ_LIBRARY})
harness_folder(task USES base data)
harness_folder(store USES base data task)
harness_folder(model USES base data task store)
harness_folder(score USES base data task store model
               LIBRARIES sandbox PkgConfig::GMP PkgConfig::PCRE2 ${CLD2_LIBRARY})
harness_folder(run USES base data task store model score)
harness_folder(views USES base store)
harness_folder(cli USES base data task store model score run views)
target_compile_definitions(harness_score PUBLIC PCRE2_CODE_UNIT_WIDTH=8)

embed_files(harness_data converter "${CMAKE_CURRENT_SOURCE_DIR}/data/converter.py")
embed_files(harness_run lm_eval_bridge "${CMAKE_CURRENT_SOURCE_DIR}/run/lm_eval/bridge.py")
embed_files(harness_score python_grader "${CMAKE_CURRENT_SOURCE_DIR}/score/python/grader.py")
embed_files(harness_score python_watcher "${CMAKE_CURRENT_SOURCE_DIR}/score/python/watcher.py")
file(GLOB builtin_tasks CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tasks/*.yaml"
                                          "${PROJECT_SOURCE_DIR}/tasks/suites/*.yaml")
embed_files(harness_task builtin_tasks ${builtin_tasks})
embed_files(harness_cli starter_task "${CMAKE_CURRENT_SOURCE_DIR}/task/starter.yaml")
file(GLOB builtin_rubrics CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tasks/rubrics/*.yaml")
embed_files(harness_score builtin_rubrics ${builtin_rubrics})
file(GLOB report_assets CONFIGURE_DEPENDS views/report/assets/*)
embed_files(harness_views report_assets ${report_assets})

add_library(harness ALIAS harness_cli)
add_executable(assay cli/main.c)
target_link_libraries(assay PRIVATE harness)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
