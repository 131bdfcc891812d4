truecost_library(truecost_nodes
  SOURCES agent.cpp local_node.cpp node_messages.cpp slurm_allocation.cpp slurm_node.cpp
  PUBLIC truecost_measure truecost_messages
  PRIVATE truecost_locations truecost_message_json truecost_printable truecost_target)
