#include "client/connection/daemon_connection.h"

#include <grpcpp/create_channel_posix.h>
#include <grpcpp/support/channel_arguments.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <system_error>
#include <thread>

#include "client/connection/daemon_process.h"
#include "client/connection/relay_files.h"
#include "support/error.h"

namespace truecost {
namespace {

constexpr std::chrono::milliseconds kPollInterval{5};

std::optional<int> connect_socket(const Locations& locations, const std::string& socket_name) {
  if (!std::filesystem::exists(locations.socket_folder())) return std::nullopt;
  const SocketAddress address(locations, socket_name);
  sockaddr_un name{.sun_family = AF_UNIX};
  address.path().string().copy(name.sun_path, sizeof name.sun_path - 1);

  const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (socket < 0) throw std::system_error(errno, std::generic_category(), "socket");
  if (::connect(socket, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0) return socket;
  ::close(socket);
  return std::nullopt;
}

}  // namespace

// Handing gRPC a connected socket leaves out its resolver, its proxies and its reconnect back-off.
DaemonConnection::DaemonConnection(int socket) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  stub_ = v1::Truecost::NewStub(
      grpc::CreateCustomInsecureChannelFromFd("truecostd", socket, arguments));
}

bool DaemonConnection::answers(std::chrono::system_clock::time_point deadline) const {
  grpc::ClientContext context;
  context.set_deadline(deadline);
  v1::GetStatusResponse response;
  const grpc::StatusCode code = stub_->GetStatus(&context, {}, &response).error_code();
  return code != grpc::UNAVAILABLE && code != grpc::CANCELLED && code != grpc::DEADLINE_EXCEEDED;
}

std::unique_ptr<DaemonConnection> DaemonConnection::connect(const Locations& locations) {
  std::optional<int> socket = connect_socket(locations, kDaemonSocket);
  if (!socket) socket = connect_socket(locations, guest_socket());
  if (!socket) return nullptr;
  return std::unique_ptr<DaemonConnection>(new DaemonConnection(*socket));
}

std::unique_ptr<DaemonConnection> DaemonConnection::connect_relayed(
    const Locations& locations, std::chrono::milliseconds patience_for_start) {
  const auto deadline = std::chrono::steady_clock::now() + patience_for_start;
  std::optional<int> socket = connect_socket(locations, RelayFiles(locations).socket());
  if (!socket) {
    // It also shows the mistakes in the variables, which a relay could only log.
    std::unique_ptr<DaemonConnection> direct = connect_shared();
    try {
      for (std::optional<DaemonProcess> relay;
           !socket && std::chrono::steady_clock::now() < deadline;) {
        if (!relay || relay->gave_way())
          relay.emplace(locations, std::vector<std::string>{full_wrapper_path(), kRelayOption});
        std::this_thread::sleep_for(kPollInterval);
        socket = connect_socket(locations, RelayFiles(locations).socket());
      }
    } catch (const std::runtime_error&) {
      // As in a home that cannot be written.
      return direct;
    }
    if (!socket) return direct;
  }
  std::unique_ptr<DaemonConnection> relayed(new DaemonConnection(*socket));
  relayed->address_ = shared_address();
  return relayed;
}

std::unique_ptr<DaemonConnection> DaemonConnection::connect_or_start(
    const Locations& locations, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::system_clock::now() + patience;
  std::optional<DaemonProcess> started;
  while (std::chrono::system_clock::now() < deadline) {
    // A daemon that is leaving still accepts connections, so only an answer counts.
    if (auto connection = connect(locations)) {
      if (connection->answers(deadline)) return connection;
    } else if (!started || started->gave_way()) {
      // The daemon that it gave way to may be the one that is leaving.
      started.emplace(locations, std::vector{(program_folder() / "truecostd").string()});
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  throw Error("truecostd did not answer within {} ms; see {}", patience.count(),
              locations.log().string());
}

}  // namespace truecost
