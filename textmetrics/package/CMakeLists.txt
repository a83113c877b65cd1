# The installed libraries. Both are made of one object in which only the API is global, so that no
# internal name can clash with one of the user's.
if(NOT APPLE) # whose linker does this by itself
  set(localize COMMAND "${CMAKE_OBJCOPY}" --localize-hidden textmetrics.o)
endif()
add_custom_command(OUTPUT textmetrics.o
  COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -o textmetrics.o
          -Wl,$<IF:$<PLATFORM_ID:Darwin>,-all_load,--whole-archive> $<TARGET_FILE:textmetrics>
  ${localize}
  DEPENDS textmetrics VERBATIM)

add_library(textmetrics_static STATIC textmetrics.o)
target_link_libraries(textmetrics_static INTERFACE utf8proc gmp pthread m)
set_target_properties(textmetrics_static PROPERTIES EXPORT_NAME static)

add_library(textmetrics_shared SHARED textmetrics.o)
target_link_libraries(textmetrics_shared PRIVATE PkgConfig::UTF8PROC PkgConfig::GMP Threads::Threads m)
add_dependencies(textmetrics_shared textmetrics_static) # so that the object is made once
# SOVERSION rises only with a change that breaks programs linked to an earlier release.
set_target_properties(textmetrics_shared PROPERTIES EXPORT_NAME textmetrics
  VERSION ${PROJECT_VERSION} SOVERSION 0.1)

set_target_properties(textmetrics_static textmetrics_shared PROPERTIES
                      OUTPUT_NAME textmetrics LINKER_LANGUAGE C)
install(TARGETS textmetrics_static textmetrics_shared EXPORT textmetrics
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../include/ TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/textmetrics)
install(EXPORT textmetrics NAMESPACE textmetrics:: FILE textmetrics-config.cmake
        DESTINATION ${cmake_folder})
write_basic_package_version_file(textmetrics-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/textmetrics-config-version.cmake"
        DESTINATION ${cmake_folder})

# Paths are relative to the .pc file, so that an unpacked tarball works wherever it lies.
file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(textmetrics.pc.in textmetrics.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/textmetrics.pc"
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
