pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET check glib-2.0 jansson)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ../harness ../textmetrics/src)
set(program "${PROJECT_BINARY_DIR}/assay")
if(CMAKE_CROSSCOMPILING_EMULATOR) # which the tests' shell must start too
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  file(GENERATE OUTPUT emulated/assay CONTENT "#!/bin/sh\nexec '${emulator}' '${program}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(program "${CMAKE_CURRENT_BINARY_DIR}/emulated/assay")
  target_compile_definitions(test_support PRIVATE EMULATED)
endif()
target_compile_definitions(test_support PUBLIC ASSAY_PROGRAM="${program}"
                                               SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC harness PkgConfig::TEST_LIBRARIES)

# Over a hundred programs link the whole harness, and gold does that faster.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold HAVE_GOLD)
if(HAVE_GOLD)
  add_link_options(-fuse-ld=gold)
endif()

# harness/data/test_csv.c is the test harness.data.csv.
function(name_test result path)
  string(REGEX REPLACE "test_([a-z0-9_]+)\\.[a-z]+$" "\\1" name "${path}")
  string(REPLACE "/" "." name "${name}")
  set(${result} ${name} PARENT_SCOPE)
endfunction()

# The suites that run several threads. They have the label `threads`, and also run under TSan.
set(threaded harness.base.base harness.cli.score harness.data.items harness.data.join
             harness.model.faults harness.model.judge harness.model.requests harness.run.run
             harness.run.stored_marks harness.score.code.calls harness.score.code.tasks
             harness.score.embedding harness.score.python_scorer harness.views.board
             harness.cli.suites
             textmetrics.engine textmetrics.ratings)
list(JOIN threaded "|" threaded)

# To stay quick, `./dev test` runs most of the harness's suites under the sanitizers alone. Those
# that read real data, or do less under a sanitizer, run optimised too.
set(needs_optimised "need_reference_data|skip_if_sanitized|IS_SANITIZED")
# These run optimised alone. They spend their time in compilers and interpreters, or on many inputs
# to code that others cover.
set(slow harness.model.endurance harness.run.agreement harness.score.code.languages
         harness.score.code.multipl_e harness.score.code.own_faults sandbox.languages
         sandbox.limits sandbox.preloads)

# Each test_*.c is a program of its own.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
foreach(suite IN LISTS suites)
  name_test(name "${suite}")
  add_executable(${name} ${suite})
  target_link_libraries(${name} PRIVATE test_support)
  if(NOT name MATCHES "^textmetrics")
    add_dependencies(${name} assay)
    target_compile_options(${name} PRIVATE -O0) # these take longer to optimise than to run
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  if(name MATCHES "^(${threaded})")
    set_property(TEST ${name} APPEND PROPERTY LABELS threads)
  endif()
  file(STRINGS "${suite}" reasons REGEX "${needs_optimised}")
  if(name IN_LIST slow)
    set_property(TEST ${name} APPEND PROPERTY LABELS optimised_only)
  elseif(name MATCHES "^harness" AND NOT reasons)
    set_property(TEST ${name} APPEND PROPERTY LABELS sanitized_only)
  endif()
endforeach()

# Programs that benchmarks run: tools/fake_server.c is build/fake-server.
file(GLOB tools CONFIGURE_DEPENDS tools/*.c)
foreach(tool IN LISTS tools)
  get_filename_component(name "${tool}" NAME_WE)
  string(REPLACE "_" "-" name "${name}")
  add_executable(${name} ${tool})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  list(APPEND tool_names ${name})
endforeach()
add_custom_target(tools DEPENDS ${tool_names})

# The program as it is on other systems. The stand-in's functions come before the sandbox's own.
add_executable(assay-without-sandbox ../harness/cli/main.c ../sandbox/stand_in.c)
target_link_libraries(assay-without-sandbox PRIVATE harness)
add_dependencies(sandbox.stand_in assay-without-sandbox)
target_compile_definitions(sandbox.stand_in PRIVATE PROGRAM="$<TARGET_FILE:assay-without-sandbox>")

# Each test_*.py is one pytest run, named in the same way.
if(ASSAY_PYTHON)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
  foreach(script IN LISTS scripts)
    name_test(name "${script}")
    add_test(NAME ${name} COMMAND Python::Interpreter -m pytest "${script}"
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
    set_property(TEST ${name} PROPERTY ENVIRONMENT "ASSAY_BUILD=${PROJECT_BINARY_DIR}"
                                                   "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()
endif()

add_subdirectory(fuzz)
