pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET check glib-2.0 jansson)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . "${PROJECT_SOURCE_DIR}/textmetrics/src")
target_compile_definitions(test_support PUBLIC ASSAY_PROGRAM="${PROJECT_BINARY_DIR}/assay"
                                               SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC harness PkgConfig::TEST_LIBRARIES)

# Each test_*.c is a program of its own: harness/data/test_csv.c is the test harness.data.csv.
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "test_([a-z0-9_]+)\\.c$" "\\1" name "${suite}")
  string(REPLACE "/" "." name "${name}")
  add_executable(${name} ${suite})
  target_link_libraries(${name} PRIVATE test_support)
  if(NOT name MATCHES "^textmetrics")
    add_dependencies(${name} assay)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_subdirectory(fuzz)
