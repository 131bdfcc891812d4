truecost_library(truecost_catalogue
  SOURCES catalogue.cpp dependence.cpp equivalents.cpp knob_table.cpp plan.cpp PUBLIC fmt::fmt)
add_subdirectory(kernels)
truecost_library(truecost_statistics SOURCES statistics.cpp confirmation.cpp PRIVATE Boost::headers)
add_subdirectory(search)
add_subdirectory(calibration)
