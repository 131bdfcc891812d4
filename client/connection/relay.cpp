#include "client/connection/relay.h"

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "client/connection/daemon_connection.h"
#include "client/connection/relay_files.h"
#include "daemon/store/plan_stamps.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/files.h"
#include "support/target.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using grpc::Status;
using Stub = v1::Truecost::Stub;

constexpr std::chrono::milliseconds kTick{200};
/// Between two questions to the server: during a build, and once no compile has called for a while.
constexpr auto kBusyInterval = RelayFiles::kLease * 2 / 5;
constexpr std::chrono::seconds kIdleInterval{2};
constexpr std::chrono::minutes kBusyTime{1};
constexpr std::chrono::hours kLifeWhenIdle{24};
constexpr std::chrono::seconds kPatienceWithServer{3};

class Relay final : public v1::Truecost::Service {
 public:
  explicit Relay(const Locations& locations) : files_(locations), stamps_(locations.state) {
    try {
      known_ = from_bytes<PlanVersions>(read_file(files_.versions()).value_or(""));
    } catch (const Error&) {
      known_ = {};
    }
  }

  Status GetPlan(grpc::ServerContext* /*context*/, const v1::GetPlanRequest* request,
                 v1::GetPlanResponse* response) override {
    called_ = Clock::now();
    // First, or a stamp could be dated after the object that has its plan.
    Status watched = watch(RelayFiles::kLease);
    if (watched.error_code() == grpc::DEADLINE_EXCEEDED) return watched;
    return pass_on(&Stub::GetPlan, *request, *response);
  }

  Status ReportCompile(grpc::ServerContext* /*context*/, const v1::ReportCompileRequest* request,
                       v1::ReportCompileResponse* response) override {
    return pass_on(&Stub::ReportCompile, *request, *response);
  }

  [[nodiscard]] Clock::duration idle_time() const { return Clock::now() - called_.load(); }

  /// Asks the server what has changed, unless that was done so recently.
  Status watch(Clock::duration interval) {
    const std::scoped_lock lock(watch_mutex_);
    if (Clock::now() - watched_ < interval) return Status::OK;
    const fs::file_time_type asked = fs::file_time_type::clock::now();
    v1::GetPlanVersionsRequest request;
    request.set_target(chosen_target());
    if (has_generation_) request.set_known_version(known_.version);
    v1::GetPlanVersionsResponse response;
    Status status = pass_on(&Stub::GetPlanVersions, request, response);
    watched_ = Clock::now();
    if (!status.ok()) return status;
    if (response.version() != request.known_version())
      take_in(from_message<PlanVersions>(response));
    std::error_code missing;
    if (has_generation_) fs::last_write_time(files_.generation(), asked, missing);
    has_generation_ &= !missing;
    return status;
  }

 private:
  void take_in(PlanVersions now) {
    std::string generation = now.version;
    for (const PlanVersions::File& file : now.files) generation += ' ' + file.unit;
    std::error_code missing;
    fs::remove(files_.generation(), missing);
    has_generation_ = try_to_write(files_.generation(), generation);

    std::vector<PlanVersions::File> changed;
    std::ranges::set_symmetric_difference(known_.files, now.files, std::back_inserter(changed));
    for (const PlanVersions::File& file : changed)
      PlanStamps::touch(stamps_.of_plans(file.compiler, file.flags, file.unit));
    if (now.models != known_.models) PlanStamps::touch(stamps_.of_models());
    known_ = std::move(now);
    try_to_write(files_.versions(), to_bytes(known_));
  }

  /// One that has failed is made anew, since gRPC would try again only after its back-off.
  std::shared_ptr<DaemonConnection> connection(const DaemonConnection* failed) {
    const std::scoped_lock lock(connection_mutex_);
    if (connection_.get() == failed) connection_ = DaemonConnection::connect_shared();
    return connection_;
  }

  template <typename Method, typename Request, typename Response>
  Status pass_on(Method method, const Request& request, Response& response) {
    const auto attempt = [&](const DaemonConnection& server) {
      grpc::ClientContext context;
      server.prepare(context, kPatienceWithServer);
      return (server.stub().*method)(&context, request, &response);
    };
    try {
      const std::shared_ptr<DaemonConnection> server = connection(nullptr);
      Status status = attempt(*server);
      if (status.error_code() == grpc::UNAVAILABLE) return attempt(*connection(server.get()));
      // A firewall may have dropped it without a word.
      if (status.error_code() == grpc::DEADLINE_EXCEEDED) connection(server.get());
      return status;
    } catch (const Error& mistake) {
      return {grpc::UNAVAILABLE, mistake.what()};
    }
  }

  RelayFiles files_;
  PlanStamps stamps_;
  std::atomic<Clock::time_point> called_ = Clock::now();

  std::mutex connection_mutex_;
  std::shared_ptr<DaemonConnection> connection_;

  /// Guards all below.
  std::mutex watch_mutex_;
  Clock::time_point watched_;
  PlanVersions known_;
  bool has_generation_ = false;
};

}  // namespace

void relay_for_shared_daemon(const Locations& locations) {
  if (DaemonConnection::shared_address().empty()) throw Error("{} is not set", kServerVariable);
  ::umask(S_IRWXG | S_IRWXO);
  const std::string socket = RelayFiles(locations).socket();
  const SocketAddress address(locations, socket);
  if (!take_lock_for_good(address.path().string() + ".lock")) return;
  fs::remove(address.path());
  Relay relay(locations);
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address.uri(), grpc::InsecureServerCredentials());
  builder.RegisterService(&relay);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) throw Error("cannot listen in {}", locations.socket_folder().string());
  for (std::error_code gone;
       fs::exists(address.path(), gone) && relay.idle_time() < kLifeWhenIdle;) {
    relay.watch(relay.idle_time() < kBusyTime ? Clock::duration(kBusyInterval) : kIdleInterval);
    std::this_thread::sleep_for(kTick);
  }
  server->Shutdown(std::chrono::system_clock::now() + kPatienceWithServer);
}

}  // namespace truecost
