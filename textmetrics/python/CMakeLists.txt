file(GLOB sources CONFIGURE_DEPENDS src/*.c)
Python_add_library(_core MODULE WITH_SOABI ${sources})
target_link_libraries(_core PRIVATE textmetrics)
target_link_options(_core PRIVATE "$<$<BOOL:${LINUX}>:LINKER:--exclude-libs,ALL>")
set_target_properties(_core PROPERTIES C_VISIBILITY_PRESET hidden)
# The stable ABI has had the buffer protocol since 3.11, so 3.10 gets a module of its own.
if(Python_VERSION VERSION_GREATER_EQUAL 3.11)
  target_compile_definitions(_core PRIVATE Py_LIMITED_API=0x030B0000)
  set_target_properties(_core PROPERTIES SUFFIX .abi3.so)
endif()

set_target_properties(_core PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python/textmetrics")
install(TARGETS _core DESTINATION textmetrics ${IN_WHEEL})
python_files(textmetrics/*.py textmetrics/*.pyi textmetrics/py.typed)
