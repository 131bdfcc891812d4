truecost_library(truecost_check
  SOURCES google_benchmark.cpp output_check.cpp patterns.cpp printable.cpp text_comparison.cpp
    written_file.cpp
  PUBLIC truecost_measure truecost_messages
  PRIVATE nlohmann_json::nlohmann_json re2::re2)
