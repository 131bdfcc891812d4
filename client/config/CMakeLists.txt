truecost_library(truecost_config
  SOURCES config_file.cpp plan_file.cpp PUBLIC truecost_catalogue truecost_toml)
truecost_library(truecost_project SOURCES project_config.cpp)
