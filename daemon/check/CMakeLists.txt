truecost_library(truecost_printable SOURCES printable.cpp PRIVATE fmt::fmt re2::re2)

truecost_library(truecost_check
  SOURCES google_benchmark.cpp output_check.cpp patterns.cpp text_comparison.cpp written_file.cpp
  PUBLIC truecost_measure truecost_messages truecost_printable
  PRIVATE nlohmann_json::nlohmann_json re2::re2)
