file(GLOB sources CONFIGURE_DEPENDS src/*.c)
Python_add_library(_core MODULE WITH_SOABI ${sources})
target_link_libraries(_core PRIVATE textmetrics)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES C_VISIBILITY_PRESET hidden)
# The stable ABI has had the buffer protocol since 3.11, so 3.10 gets a module of its own.
if(Python_VERSION VERSION_GREATER_EQUAL 3.11)
  target_compile_definitions(_core PRIVATE Py_LIMITED_API=0x030B0000)
  set_target_properties(_core PROPERTIES SUFFIX .abi3.so)
endif()

if(SKBUILD)
  install(TARGETS _core DESTINATION textmetrics)
else()
  # With build/python on PYTHONPATH, the package imports straight from the build.
  set(package "${PROJECT_BINARY_DIR}/python/textmetrics")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/textmetrics"
       textmetrics/*.py)
  foreach(module IN LISTS modules)
    configure_file(textmetrics/${module} "${package}/${module}" COPYONLY)
  endforeach()
endif()
