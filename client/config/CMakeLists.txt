find_package(tomlplusplus REQUIRED CONFIG)

truecost_library(truecost_config
  SOURCES config_file.cpp plan_file.cpp toml_text.cpp
  PUBLIC truecost_plan_messages tomlplusplus::tomlplusplus)
