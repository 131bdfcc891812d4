truecost_library(truecost_calibrate
  PUBLIC truecost_context PRIVATE truecost_calibration truecost_kernels ${XXHASH_LIBRARY})
