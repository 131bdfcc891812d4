truecost_library(truecost_calibration
  PUBLIC truecost_catalogue truecost_statistics PRIVATE Eigen3::Eigen)
