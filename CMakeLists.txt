cmake_minimum_required(VERSION 3.22)
project(assay VERSION 0.2.0 LANGUAGES NONE
        DESCRIPTION "An evals harness for LLMs and other text generators")

add_custom_target(wheel) # what pip builds
if(SKBUILD)
  install(PROGRAMS slurm/assay-slurm DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT wheel)
endif()
# pip need not compile again what a build with ASSAY_PYTHON on holds already.
if(ASSAY_WHEEL_FROM)
  install(SCRIPT "${ASSAY_WHEEL_FROM}/cmake_install.cmake" COMPONENT wheel)
  return()
endif()

option(ASSAY_TESTS "Build the tests" ON)
option(ASSAY_PYTHON "Build the Python packages too, and run the tests written in Python" OFF)
option(ASSAY_WERROR "Treat warnings as errors" OFF)
set(ASSAY_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux LINUX) # as CMake 3.25 and later do
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Fused multiply-adds would make a score depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat=2
                    -Wno-missing-field-initializers -ffp-contract=off
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
if(APPLE)
  add_compile_options(-D_REENTRANT -include "${PROJECT_SOURCE_DIR}/cmake/macos.h")
endif()
if(ASSAY_WERROR)
  add_compile_options(-Werror)
endif()
if(ASSAY_SANITIZE)
  add_compile_options(-fsanitize=${ASSAY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${ASSAY_SANITIZE})
  # The tests start the program thousands of times, and relocating the sanitizers' tables takes a
  # quarter of each start.
  if(ASSAY_SANITIZE MATCHES "address")
    add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
  endif()
endif()

include(cmake/Dependencies.cmake)
include(GNUInstallDirs)
include(cmake/Embed.cmake)
include(cmake/Wheel.cmake)

add_subdirectory(textmetrics)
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
