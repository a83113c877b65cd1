# What `cmake --install` lays down beside the library, and the packages that `cpack` makes of it.

install(TARGETS assay)
install(PROGRAMS slurm/assay-slurm TYPE BIN)
install(DIRECTORY tasks/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/assay)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The program prints its manual and its completion from the tables behind --help.
function(install_printed option file destination)
  set(path "${PROJECT_BINARY_DIR}/${file}")
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:assay>\" ${option} OUTPUT_FILE \"${path}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${path}" DESTINATION "${destination}" RENAME ${ARGN})
endfunction()
install_printed(--man assay.1 ${CMAKE_INSTALL_MANDIR}/man1 assay.1)
install_printed(--completion assay.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions assay)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The assay authors")
set(CPACK_PACKAGE_DESCRIPTION "Scores stored outputs or a live endpoint, runs generated code in a
sandbox, and ranks models with confidence intervals. Includes libtextmetrics.")
set(CPACK_PACKAGE_FILE_NAME
    assay-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, python3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgmp-dev, libutf8proc-dev")
include(CPack)
