# Fusing a multiply and an add would make tabular results depend on the processor.
add_compile_options(-fno-math-errno -ffp-contract=off -fopenmp-simd)
add_compile_definitions(_GNU_SOURCE)
include_directories(. ../include)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden) # see TD_BEGIN_PUBLIC
add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-semantic-interposition>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c model/*.c env/*.c policy/*.c values/*.c io/*.c
     drive/*.c games/*.c report/*.c experiment/*.c)

# A method's file is not compiled alone: every kernel includes them all, through this header.
set(about_methods methods/list.c methods/setting.c)
file(GLOB methods CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} methods/*.c)
list(REMOVE_ITEM methods ${about_methods})
list(TRANSFORM methods REPLACE ".+" "#include \"\\0\" /* NOLINT(bugprone-suspicious-include) */\n")
string(JOIN "" every_method ${methods})
file(GENERATE OUTPUT every_method.h CONTENT "${every_method}")
include_directories(${CMAKE_CURRENT_BINARY_DIR})

# Networks may fuse. Their loops are in vectors already, and what is left is too short to gain.
set_source_files_properties(values/net/kernels.c PROPERTIES COMPILE_OPTIONS
                            "-ffp-contract=fast;-fno-tree-vectorize")

set(system_libraries m ${CMAKE_DL_LIBS})
if(TDPREDICT_OPENMP)
  find_package(OpenMP COMPONENTS C)
endif()
if(OpenMP_C_FOUND)
  separate_arguments(openmp_flags UNIX_COMMAND "${OpenMP_C_FLAGS}")
  list(APPEND system_libraries ${OpenMP_C_FLAGS})
else()
  set(openmp_flags -Wno-unknown-pragmas)
endif()

# The static and the shared library are made from the same objects.
add_library(portable OBJECT ${sources} ${about_methods})
target_compile_options(portable PRIVATE ${openmp_flags})
add_library(library STATIC $<TARGET_OBJECTS:portable>)
add_library(shared SHARED $<TARGET_OBJECTS:portable>)
include(CheckCSourceCompiles)
check_c_source_compiles("#include <cpuid.h>
                         int main(void) { return __builtin_cpu_supports(\"avx2\"); }" can_ask_for_avx2)
if(TDPREDICT_AVX2 AND can_ask_for_avx2)
  # See base/simd.h.
  add_library(avx2_kernels OBJECT drive/kernels/runs.c drive/kernels/step_sizes.c
                                  drive/lanes/control_rounds.c drive/lanes/predict.c
                                  drive/lanes/sampler.c model/front.c values/action_values.c
                                  values/basis_kernels.c values/net/kernels.c)
  target_compile_definitions(avx2_kernels PRIVATE TD_AVX2_KERNEL)
  target_compile_options(avx2_kernels PRIVATE -mavx2 -mfma -mbmi -mbmi2 -mpopcnt ${openmp_flags})
  target_sources(library PRIVATE $<TARGET_OBJECTS:avx2_kernels>)
  target_sources(shared PRIVATE $<TARGET_OBJECTS:avx2_kernels>)
  target_compile_definitions(portable PRIVATE TD_HAS_AVX2_KERNELS)
  target_compile_definitions(library INTERFACE $<BUILD_INTERFACE:TD_HAS_AVX2_KERNELS>)
endif()
set_target_properties(library PROPERTIES OUTPUT_NAME tdpredict EXPORT_NAME tdpredict
                                         ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Raise SOVERSION in a release that changes the size or layout of a public struct.
set_target_properties(shared PROPERTIES OUTPUT_NAME tdpredict SOVERSION 1
                                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_library(tdpredict::tdpredict ALIAS library)
foreach(target library shared)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
target_link_libraries(library PUBLIC ${system_libraries})
target_link_libraries(shared PRIVATE ${system_libraries})

add_library(command_line OBJECT cli/options.c cli/request.c)
add_executable(tdpredict cli/execute.c cli/files.c cli/help.c cli/human.c cli/main.c cli/output.c
                         cli/presets.c cli/progress.c cli/reproduce.c)
target_link_libraries(tdpredict PRIVATE command_line library)

# The manual page is written by a program, which a cross build can run only under an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_executable(make_manual cli/make_manual.c)
  target_link_libraries(make_manual PRIVATE command_line library)
  add_custom_command(OUTPUT tdpredict.1 COMMAND make_manual > tdpredict.1 DEPENDS make_manual)
  add_custom_target(manual ALL DEPENDS tdpredict.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tdpredict.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(tdpredictConfigVersion.cmake COMPATIBILITY SameMajorVersion)
list(TRANSFORM system_libraries PREPEND -l REGEX "^[^-]" OUTPUT_VARIABLE link_flags)
list(JOIN link_flags " " link_flags)
file(RELATIVE_PATH pkgconfig_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tdpredict.pc.in tdpredict.pc @ONLY)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tdpredict)
install(TARGETS tdpredict)
install(TARGETS library shared EXPORT tdpredictConfig)
install(EXPORT tdpredictConfig NAMESPACE tdpredict:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tdpredictConfigVersion.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tdpredict.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES cli/completion.bash RENAME tdpredict
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
