truecost_library(truecost_calibration
  SOURCES block_families.cpp calibration.cpp choices.cpp control_families.cpp corpus.cpp cost_fit.cpp
    evidence.cpp loop_families.cpp probe_writer.cpp probes.cpp proposals.cpp
  PUBLIC truecost_catalogue truecost_statistics
  PRIVATE Eigen3::Eigen)
