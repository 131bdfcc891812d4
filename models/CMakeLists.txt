truecost_library(truecost_catalogue SOURCES catalogue.cpp plan.cpp PUBLIC fmt::fmt)
