#include "daemon/service/server.h"

#include <absl/synchronization/mutex.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <ctime>

#include "daemon/build/tree_guard.h"
#include "daemon/service/remote_service.h"
#include "daemon/service/service.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/target.h"

namespace truecost {
namespace {

using Server = std::unique_ptr<grpc::Server>;

constexpr int kMostRequestBytes = 16 << 20;
constexpr int kMostRemoteCalls = 512;
constexpr std::size_t kMostRemoteBytes = std::size_t{256} << 20;
constexpr int kIdleConnectionMilliseconds = 300'000;
// With gRPC's default of two, a thread is started and ended for most calls under load.
constexpr int kMostWaitingThreads = 64;

Server start(grpc::ServerBuilder& builder, grpc::Service& service) {
  builder.SetMaxReceiveMessageSize(kMostRequestBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMostWaitingThreads);
  builder.RegisterService(&service);
  Server server = builder.BuildAndStart();
  if (server)
    server->GetHealthCheckService()->SetServingStatus(v1::Truecost::service_full_name(), true);
  return server;
}

Server listen_locally(const Locations& locations, const SocketAddress& address, Service& service) {
  std::filesystem::permissions(locations.socket_folder(), std::filesystem::perms::owner_all);
  std::filesystem::remove(address.path());
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address.uri(), grpc::InsecureServerCredentials());
  Server server = start(builder, service);
  if (!server) throw Error("cannot listen in {}", locations.socket_folder().string());
  return server;
}

std::shared_ptr<grpc::ServerCredentials> credentials_for(const ServerConfig& config) {
  if (config.key.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  if (!config.client_ca.empty())
    options.client_certificate_request = GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY;
  options.pem_root_certs = config.client_ca;
  options.pem_key_cert_pairs.push_back({config.key, config.certificate});
  return grpc::SslServerCredentials(options);
}

Server listen_on_network(const ServerConfig& config, grpc::Service& service, int& port) {
  grpc::ServerBuilder builder;
  builder.AddListeningPort(config.listen, credentials_for(config), &port);
  // Or a second daemon would silently take half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleConnectionMilliseconds);
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(kMostRemoteCalls).Resize(kMostRemoteBytes));
  Server server = start(builder, service);
  if (!server) {
    throw Error("cannot listen on {}: the address is in use or not this machine's{}", config.listen,
                config.key.empty() ? "" : ", or the key does not fit the certificate");
  }
  return server;
}

}  // namespace

void serve(const Locations& locations, const ServerConfig& config, Seconds idle_limit,
           const std::string& owner) {
  // Blocked before any thread starts, so that only the wait below receives them.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&endings, signal);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  if (owner.empty()) TreeGuard::mend_leftovers(locations.state);
  // Debian's Abseil looks for deadlocks at each lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  Service service(locations, owner);
  const std::unique_ptr<grpc::Service> remote = remote_service(service, config);
  const SocketAddress address(locations, owner.empty() ? kDaemonSocket : guest_socket());
  std::vector<Server> servers;
  if (!config.listen.empty()) {
    int port = 0;
    servers.push_back(listen_on_network(config, *remote, port));
    service.set_port(port);
    spdlog::info("listening on {}:{}{}", config.listen.substr(0, config.listen.rfind(':')), port,
                 config.key.empty() ? "" : " with TLS");
  }
  servers.push_back(listen_locally(locations, address, service));
  spdlog::info("truecostd {} serves {} from {}", TRUECOST_VERSION, host_target(),
               locations.database().string());

  // A guest leaves with the owner, so that the next daemon of its host can have the store.
  const Seconds interval = owner.empty() ? idle_limit : std::min(idle_limit, Seconds(1));
  const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(interval).count();
  const timespec patience{.tv_sec = nanoseconds / std::nano::den,
                          .tv_nsec = nanoseconds % std::nano::den};
  for (Seconds idle{}; idle < idle_limit && sigtimedwait(&endings, nullptr, &patience) < 0;) {
    idle = config.listen.empty() && service.was_idle() ? idle + interval : Seconds();
    if (!owner.empty() && is_unlocked(locations.lock())) break;
  }
  spdlog::info("stopping");
  for (const Server& server : servers) server->GetHealthCheckService()->Shutdown();
  // The builds that restore a job's tree still need their plans served.
  service.close();
  for (const Server& server : servers)
    server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(2));
}

}  // namespace truecost
