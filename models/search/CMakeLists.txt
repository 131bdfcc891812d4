truecost_library(truecost_search
  SOURCES duel.cpp experience.cpp incumbent.cpp move_queue.cpp proposer.cpp race.cpp search.cpp
    sweep_plan.cpp
  PUBLIC truecost_catalogue truecost_statistics)
