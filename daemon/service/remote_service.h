// The API as clients on the network see it.
#pragma once

#include <truecost/v1/service.grpc.pb.h>

#include <memory>

#include "daemon/service/server_config.h"

namespace truecost {

/// Passes on to `owners` what a caller has the right to. Both must outlive it.
std::unique_ptr<grpc::Service> remote_service(v1::Truecost::Service& owners,
                                              const ServerConfig& config);

}  // namespace truecost
