truecost_library(truecost_build
  PUBLIC truecost_binary truecost_marshal truecost_process truecost_project PRIVATE Boost::headers re2::re2)
