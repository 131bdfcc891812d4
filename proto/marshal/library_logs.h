// gRPC and Protobuf print what they also return as an error, which truecost words itself.
#pragma once

namespace truecost {

/// For the rest of the process, unless GRPC_VERBOSITY is set. Where both log through Abseil, it
/// silences gRPC too.
void silence_protobuf_logs();

}  // namespace truecost
