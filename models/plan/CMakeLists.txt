# So that a knob is declared in one place.
set(headers knobs.h scalar_knobs.h codegen_knobs.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(APPEND declarations "${text}")
endforeach()
string(REGEX MATCHALL "\ninline constexpr Knob [A-Za-z0-9]+" names "${declarations}")
list(TRANSFORM names REPLACE ".* " "")
list(JOIN names ", " names)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
configure_file(knob_list.cpp.in knob_list.cpp @ONLY)

# Apart, since the wrapper links it.
truecost_library(truecost_flags SOURCES flags.cpp)
truecost_library(truecost_catalogue
  SOURCES catalogue.cpp counts.cpp equivalents.cpp features.cpp plan.cpp PUBLIC truecost_flags fmt::fmt)
target_sources(truecost_catalogue PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/knob_list.cpp)
