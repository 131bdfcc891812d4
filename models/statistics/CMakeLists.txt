truecost_library(truecost_statistics PRIVATE Boost::headers)
