find_package(tomlplusplus REQUIRED CONFIG)

truecost_library(truecost_config SOURCES config_file.cpp PRIVATE fmt::fmt tomlplusplus::tomlplusplus)
