truecost_library(truecost_config
  SOURCES config_file.cpp plan_file.cpp PUBLIC truecost_plan_messages truecost_toml)
