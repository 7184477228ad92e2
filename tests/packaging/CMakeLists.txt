# A user's project, built against an unpacked release archive.
cmake_minimum_required(VERSION 3.13)
project(lookup Fortran)

find_package(flowstress 99 QUIET)
if(flowstress_FOUND)
  message(FATAL_ERROR "the archive passed for version 99")
endif()
find_package(flowstress ${WANTED_VERSION} REQUIRED)
get_filename_component(sources "${flowstress_FORTRAN_MODULE}" DIRECTORY)

add_library(interface OBJECT "${flowstress_FORTRAN_MODULE}")
add_executable(shared "${sources}/lookup.f90")
target_link_libraries(shared interface flowstress::flowstress)
if(NOT WIN32)
  add_executable(static "${sources}/lookup.f90")
  target_link_libraries(static interface flowstress::static)
endif()
