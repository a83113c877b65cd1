# Finds the compilers and libraries. pip builds from a git URL with no ./dev to install them first,
# so all that is missing is named at once, as packages.

set(missing "")

function(stop_if_missing)
  if(missing)
    list(JOIN missing " " packages)
    message(FATAL_ERROR "assay cannot be built without these packages. On Debian or Ubuntu:\n"
                        "  sudo apt install ${packages}\n"
                        "docs/install.md names them for other systems.")
  endif()
endfunction()

macro(need package found)
  if(NOT ${found})
    list(APPEND missing ${package})
  endif()
endmacro()

# Defines the target PkgConfig::NAME.
macro(need_module package name module)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  need(${package} ${name}_FOUND)
endmacro()

# Sets NAME_LIBRARY, for one that pkg-config does not know.
macro(need_library package name library)
  find_library(${name}_LIBRARY ${library})
  need(${package} ${name}_LIBRARY)
endmacro()

# C++ is for the adapters of simdjson and CLD2 alone.
include(CheckLanguage)
foreach(language C CXX)
  check_language(${language})
  if(CMAKE_${language}_COMPILER)
    enable_language(${language})
  else()
    unset(CMAKE_${language}_COMPILER CACHE) # so that the next run looks again
    set(missing build-essential)
  endif()
endforeach()

find_package(PkgConfig QUIET)
need(pkg-config PKG_CONFIG_FOUND)
need_library(libcld2-dev CLD2 cld2)
need_library(libcsv-dev CSV csv)
need_module(libcurl4-openssl-dev CURL libcurl)
need_module(libglib2.0-dev GLIB glib-2.0)
need_module(libgmp-dev GMP gmp)
need_module(libjansson-dev JANSSON jansson)
need_library(libjq-dev JQ jq)
need_module(libpcre2-dev PCRE2 libpcre2-8)
if(LINUX)
  need_module(libseccomp-dev SECCOMP libseccomp)
endif()
if(CMAKE_CXX_COMPILER_LOADED) # which its script needs
  find_package(simdjson QUIET)
endif()
need(libsimdjson-dev simdjson_FOUND)
need_module(libssl-dev CRYPTO libcrypto)
need_module(libutf8proc-dev UTF8PROC libutf8proc)
need_module(libyaml-dev YAML yaml-0.1)
need_module(zlib1g-dev ZLIB zlib)
if(ASSAY_PYTHON)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  need(python3-dev Python_FOUND)
endif()
stop_if_missing()

find_package(Threads REQUIRED)
