cmake_minimum_required(VERSION 3.22)
project(assay VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "An evals harness for LLMs and other text generators")

option(ASSAY_TESTS "Build the tests" ON)
option(ASSAY_PYTHON "Build the Python package too, and run the tests written in Python" OFF)
option(ASSAY_WERROR "Treat warnings as errors" OFF)
set(ASSAY_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Fused multiply-adds would make a score depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2
                    -Wno-missing-field-initializers -ffp-contract=off
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
if(ASSAY_WERROR)
  add_compile_options(-Werror)
endif()
if(ASSAY_SANITIZE)
  add_compile_options(-fsanitize=${ASSAY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${ASSAY_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(ASSAY_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
include(GNUInstallDirs)
include(cmake/Embed.cmake)

add_subdirectory(textmetrics)
if(SKBUILD)
  return() # A wheel holds only the library, so it needs none of the program's dependencies.
endif()
enable_language(CXX) # for harness/base/simdjson_adapter.cpp alone
add_subdirectory(sandbox)
add_subdirectory(harness)
if(ASSAY_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Package.cmake)
if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
