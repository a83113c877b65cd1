# What goes in the wheel is the install component `wheel`, which no other package holds.
set(IN_WHEEL COMPONENT wheel EXCLUDE_FROM_ALL)

# Puts the files that match these patterns in the wheel, and in build/python: with that folder on
# PYTHONPATH, the packages import straight from the build.
function(python_files)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  foreach(file IN LISTS files)
    configure_file(${file} "${PROJECT_BINARY_DIR}/python/${file}" COPYONLY)
    get_filename_component(folder ${file} DIRECTORY)
    install(FILES ${file} DESTINATION ./${folder} ${IN_WHEEL})
  endforeach()
endfunction()
