# Tests need cmocka, and are left out without it.
find_library(CMOCKA cmocka)
find_path(CMOCKA_HEADERS cmocka.h)
if(NOT CMOCKA OR NOT CMOCKA_HEADERS)
  message(STATUS "cmocka not found: building without tests")
  return()
endif()

add_subdirectory(../examples examples)
add_compile_definitions(_GNU_SOURCE)
include_directories(../src . ${CMOCKA_HEADERS})

add_library(test_support STATIC unit/support.c unit/textbook.c unit/textbook_agent.c
                                unit/textbook_table.c unit/textbook_off_policy.c
                                fuzz/readers.c bench/dense_net.c)
target_link_libraries(test_support PUBLIC library ${CMOCKA})
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux) # these two need the GNU linker and localedef
  list(FILTER unit_tests EXCLUDE REGEX "test_(memory|locale)")
endif()
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux) # and the shell tests need the GNU tools
  return()
endif()

target_link_options(test_memory PRIVATE LINKER:--wrap=posix_memalign,--wrap=vasprintf,--wrap=realloc)

add_test(NAME make_german_locale COMMAND localedef -i de_DE -f ISO-8859-1 ./de_DE)
set_tests_properties(make_german_locale PROPERTIES FIXTURES_SETUP german)
set_tests_properties(test_locale PROPERTIES FIXTURES_REQUIRED german
                                            ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

add_library(broken_plugin MODULE cli/broken_plugin.c)
target_include_directories(broken_plugin PRIVATE ../include)
set_target_properties(broken_plugin PROPERTIES PREFIX "")
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.sh)
foreach(script ${cli_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli_${name} COMMAND bash ${script} ${PROJECT_BINARY_DIR})
endforeach()
# The longest tests start first, so that no core waits for them at the end.
set_tests_properties(cli_test_presets cli_test_docs PROPERTIES COST 100)

add_executable(bench_library bench/library.c)
target_link_libraries(bench_library test_support)
add_executable(list_plays gnubg/list_plays.c)
target_link_libraries(list_plays library)
