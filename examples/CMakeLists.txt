# Builds the examples against an installed tdpredict.
cmake_minimum_required(VERSION 3.16)
project(tdpredict_examples C)
if(NOT TARGET tdpredict::tdpredict)
  find_package(tdpredict REQUIRED)
endif()

foreach(program own_env feed)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} tdpredict::tdpredict)
endforeach()
foreach(plugin plugin memory cart)
  add_library(${plugin} MODULE ${plugin}.c)
  target_include_directories(${plugin} PRIVATE
                             $<TARGET_PROPERTY:tdpredict::tdpredict,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
endforeach()
