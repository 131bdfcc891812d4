// Calls one method from many clients, each on its own connection, with one call at a time.
// Usage: replay ADDRESS METHOD CLIENTS SECONDS LEAST_BYTES TOKEN CA_PEM RECONNECT < requests
// Each request follows its size and a space. Prints calls a second, and the 99th percentile in ms.
#include <absl/synchronization/mutex.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <optional>

namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

struct Client {
  std::optional<grpc::GenericStub> stub;
  std::optional<grpc::ClientContext> context;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> call;
  grpc::ByteBuffer answer;
  grpc::Status status;
  Clock::time_point started;
};

std::vector<grpc::Slice> read_requests() {
  std::vector<grpc::Slice> all;
  for (std::streamsize size = 0; std::cin >> size;) {
    std::string bytes(size, '\0');
    std::cin.ignore().read(bytes.data(), size);
    all.emplace_back(bytes);
  }
  return all;
}

}  // namespace

int main(int count, char** words) {
  if (count != 9) return 2;
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const std::string ca = words[7];
  const auto credentials = ca.empty() ? grpc::InsecureChannelCredentials()
                                      : grpc::SslCredentials({.pem_root_certs = ca});
  grpc::ChannelArguments own_connection;
  own_connection.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  own_connection.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const std::vector<grpc::Slice> requests = read_requests();
  grpc::CompletionQueue queue;
  std::size_t sent = 0;
  const auto send = [&](Client& client) {
    client.started = Clock::now();
    client.call.reset();
    client.context.emplace().AddMetadata("authorization", std::string("Bearer ") + words[6]);
    if (!client.stub || *words[8] == '1')
      client.stub.emplace(grpc::CreateCustomChannel(words[1], credentials, own_connection));
    const grpc::ByteBuffer request(&requests[sent++ % requests.size()], 1);
    client.call = client.stub->PrepareUnaryCall(&*client.context, words[2], request, &queue);
    client.call->StartCall();
    client.call->Finish(&client.answer, &client.status, &client);
  };

  std::vector<Client> clients(std::stoul(words[3]));
  const std::chrono::seconds duration(std::stol(words[4]));
  const Clock::time_point warm = Clock::now() + std::chrono::seconds(1);
  std::ranges::for_each(clients, send);
  std::vector<Milliseconds> times;
  for (std::size_t busy = clients.size(); busy > 0;) {
    void* tag = nullptr;
    bool ignored = false;
    queue.Next(&tag, &ignored);
    Client& client = *static_cast<Client*>(tag);
    if (!client.status.ok() || client.answer.Length() < std::stoul(words[5])) {
      std::cerr << "a call failed, or its answer was short: " << client.status.error_message()
                << '\n';
      std::_Exit(1);
    }
    const Clock::time_point now = Clock::now();
    if (now > warm + duration) {
      --busy;
      continue;
    }
    if (now > warm) times.emplace_back(now - client.started);
    send(client);
  }
  std::ranges::sort(times);
  std::cout << times.size() / duration.count() << ' ' << times.at(times.size() * 99 / 100).count()
            << '\n';
}
