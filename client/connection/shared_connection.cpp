// The half of DaemonConnection that is for a daemon on the network.
#include <grpc/support/log.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/version_info.h>

#include <algorithm>

#include "client/connection/daemon_connection.h"
#include "proto/marshal/library_logs.h"
#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"

namespace truecost {
namespace {

constexpr const char* kSpace = " \t\r\n";

/// Without the line end that comes of reading it from a file.
std::string trimmed_variable(const char* name) {
  std::string text = environment_variable(name);
  text.erase(text.find_last_not_of(kSpace) + 1);
  return text.erase(0, text.find_first_not_of(kSpace));
}

/// Empty if the variable is not set.
std::string pem_named_by(const char* variable) {
  const std::string file = trimmed_variable(variable);
  if (file.empty()) return "";
  const std::string text = read_file(file).value_or("");
  const std::size_t start = text.find("-----BEGIN ");
  if (start == std::string::npos) throw Error("{} does not name a readable PEM file", variable);
  return text.substr(start);
}

std::shared_ptr<grpc::ChannelCredentials> credentials_for(const std::string& address) {
  const grpc::SslCredentialsOptions options{.pem_root_certs = pem_named_by("TRUECOST_CA"),
                                            .pem_private_key = pem_named_by("TRUECOST_KEY"),
                                            .pem_cert_chain = pem_named_by("TRUECOST_CERTIFICATE")};
  if (options.pem_private_key.empty() != options.pem_cert_chain.empty())
    throw Error("TRUECOST_CERTIFICATE and TRUECOST_KEY go together");
  const bool plain = is_loopback(address) && options.pem_root_certs.empty();
  return plain ? grpc::InsecureChannelCredentials() : grpc::SslCredentials(options);
}

}  // namespace

DaemonConnection::DaemonConnection(std::string address)
    : address_(std::move(address)), token_(trimmed_variable(kTokenVariable)) {
  if (!is_address(address_)) throw Error("{} must be HOST:PORT", kServerVariable);
  if (std::ranges::any_of(token_, [](char letter) { return letter <= ' ' || letter > '~'; }))
    throw Error("{} holds a character that no token has", kTokenVariable);
  // gRPC would print a failed handshake into the build's output, for every compile.
  silence_protobuf_logs();
#if GRPC_CPP_VERSION_MINOR < 65
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
#endif
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // A build's http_proxy is for its downloads.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Or a new connection would wait out the back-off of one that has failed.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  stub_ = v1::Truecost::NewStub(
      grpc::CreateCustomChannel("dns:///" + address_, credentials_for(address_), arguments));
}

std::string DaemonConnection::shared_address() { return trimmed_variable(kServerVariable); }

std::unique_ptr<DaemonConnection> DaemonConnection::connect_shared() {
  std::string address = shared_address();
  if (address.empty()) return nullptr;
  return std::unique_ptr<DaemonConnection>(new DaemonConnection(std::move(address)));
}

void DaemonConnection::prepare(grpc::ClientContext& call,
                               std::chrono::milliseconds patience) const {
  call.set_deadline(std::chrono::system_clock::now() + patience);
  if (!token_.empty()) call.AddMetadata("authorization", "Bearer " + token_);
}

std::string DaemonConnection::explain(const grpc::Status& failure) const {
  if (failure.error_code() == grpc::DEADLINE_EXCEEDED) return address_ + " did not answer in time";
  const char* advice = "";
  if (failure.error_code() == grpc::UNAUTHENTICATED)
    advice = "; set TRUECOST_TOKEN or TRUECOST_CERTIFICATE";
  if (failure.error_code() == grpc::UNAVAILABLE) advice = "; check TRUECOST_SERVER and TRUECOST_CA";
  return fmt::format("{}: {}{}", address_, printable(failure.error_message()), advice);
}

}  // namespace truecost
