# The kernels are embedded as text, so that the daemon needs no data folder.
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp *.f90 *.h *.inc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(entries "")
foreach(name IN LISTS kernels)
  file(READ ${name} text)
  string(APPEND entries "      {\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)

truecost_library(truecost_kernels SOURCES ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
