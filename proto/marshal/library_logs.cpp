#include "proto/marshal/library_logs.h"

#include <google/protobuf/stubs/common.h>

#include <cstdlib>
#include <mutex>

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include <absl/log/globals.h>
#else
#include <google/protobuf/stubs/logging.h>
#endif

namespace truecost {

void silence_protobuf_logs() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (std::getenv("GRPC_VERBOSITY") != nullptr) return;
#if GOOGLE_PROTOBUF_VERSION >= 4022000
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
#else
    static const google::protobuf::LogSilencer quiet;
#endif
  });
}

}  // namespace truecost
