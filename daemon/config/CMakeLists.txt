truecost_library(truecost_toml
  SOURCES toml_limits.cpp toml_text.cpp PUBLIC tomlplusplus::tomlplusplus fmt::fmt-header-only)
truecost_library(truecost_server_config
  SOURCES server_config.cpp PRIVATE truecost_toml truecost_locations re2::re2)
