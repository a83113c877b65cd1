python_files(assay/*.py assay/*.pyi assay/py.typed _assay_command.py)

# The program lies inside the package, so that their versions agree.
file(CREATE_LINK ../../assay "${PROJECT_BINARY_DIR}/python/assay/assay" SYMBOLIC)
install(TARGETS assay DESTINATION assay ${IN_WHEEL})
add_dependencies(wheel assay _core)
