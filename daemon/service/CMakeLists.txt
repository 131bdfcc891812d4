truecost_library(truecost_service
  PUBLIC truecost_jobs truecost_rpc
  PRIVATE truecost_toml absl::synchronization gRPC::grpc++_reflection)
