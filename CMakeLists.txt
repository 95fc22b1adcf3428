cmake_minimum_required(VERSION 3.16)
file(STRINGS include/tdpredict/tdpredict.h version_line REGEX "define TD_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(tdpredict VERSION ${version} DESCRIPTION "Temporal-difference learning" LANGUAGES C)

option(TDPREDICT_OPENMP "Use all cores, where the compiler has OpenMP" ON)
option(TDPREDICT_AVX2 "On x86-64, also build AVX2 kernels, which are picked at run time" ON)
option(TDPREDICT_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
include(GNUInstallDirs)

# Callbacks often ignore a parameter. Vectors are only passed to functions that are inlined.
# Whole-number constants are enums.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wcast-qual -Wformat=2 -Wundef -Wvla
                    "$<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed;-Wno-enum-float-conversion>"
                    -Wno-unused-parameter -Wno-psabi $<$<BOOL:${TDPREDICT_WERROR}>:-Werror>)

add_subdirectory(src)

set(CPACK_GENERATOR TGZ)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PACKAGE_CONTACT "The tdpredict authors")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # and have the package run ldconfig
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gnuplot)
include(CPack)

install(DIRECTORY include/tdpredict TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright) # where Debian looks for it
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

enable_testing()
add_subdirectory(tests)
