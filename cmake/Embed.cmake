# embed_files(TARGET NAME FILE...) compiles files into TARGET. The generated NAME.h declares
#
#     extern const struct embedded_file NAME[];
#
# with a row {name, text, size} for each file and a last row whose name is NULL. `name` has no
# folder, and `text` ends with a NUL that `size` does not count.

if(CMAKE_SCRIPT_MODE_FILE)
  set(arrays "")
  set(rows "")
  set(index 0)
  foreach(path IN LISTS FILES)
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    get_filename_component(name "${path}" NAME)
    string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
    string(APPEND rows "{\"${name}\", (const char *)file${index}, sizeof file${index} - 1},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(WRITE "${OUTPUT}"
       "#include \"${NAME}.h\"\n${arrays}const struct embedded_file ${NAME}[] = {\n${rows}{0}};\n")
  return()
endif()

function(embed_files target name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/embedded")
  file(CONFIGURE OUTPUT "${folder}/${name}.h" CONTENT [[
#include <stddef.h>
#ifndef EMBEDDED_FILE
#define EMBEDDED_FILE
struct embedded_file { const char *name; const char *text; size_t size; };
#endif
extern const struct embedded_file ${name}[];
]])
  add_custom_command(OUTPUT "${folder}/${name}.c"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DOUTPUT=${folder}/${name}.c" "-DFILES=${ARGN}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM)
  target_sources(${target} PRIVATE "${folder}/${name}.c")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
