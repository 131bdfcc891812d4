truecost_library(truecost_calibration
  PUBLIC truecost_search PRIVATE nlohmann_json::nlohmann_json ${XGBOOST_LIBRARY})
