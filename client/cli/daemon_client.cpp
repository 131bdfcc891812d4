#include "client/cli/daemon_client.h"

#include "client/connection/daemon_connection.h"
#include "models/error.h"

namespace truecost {
namespace {

constexpr std::chrono::seconds kPatience{20};

struct ShortCall : grpc::ClientContext {
  ShortCall() { set_deadline(std::chrono::system_clock::now() + kPatience); }
};

bool daemon_left(const grpc::Status& status) {
  return status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
}

void require(const grpc::Status& status, const std::filesystem::path& log) {
  if (status.ok()) return;
  if (daemon_left(status)) throw Error("truecostd has gone away; see {}", log.string());
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
    throw Error("truecostd did not answer within {} s; see {}", kPatience.count(), log.string());
  }
  throw Error("{}", status.error_message());
}

}  // namespace

std::optional<DaemonClient> DaemonClient::if_running(const Locations& locations) {
  std::unique_ptr<DaemonConnection> connection = DaemonConnection::connect(locations);
  if (!connection) return std::nullopt;
  return DaemonClient(std::move(connection), locations);
}

DaemonClient DaemonClient::started(const Locations& locations) {
  return {DaemonConnection::connect_or_start(locations, kPatience), locations};
}

std::int64_t DaemonClient::submit(const v1::JobSpec& spec) const {
  ShortCall call;
  v1::SubmitJobRequest request;
  *request.mutable_spec() = spec;
  v1::SubmitJobResponse response;
  require(connection_->stub().SubmitJob(&call, request, &response), log_);
  return response.job_id();
}

v1::Job DaemonClient::watch(std::int64_t job,
                            const std::function<void(const v1::JobEvent&)>& on_event) const {
  // No deadline: the job may wait behind others for any time, and a daemon's death ends the stream.
  grpc::ClientContext call;
  v1::WatchJobRequest request;
  request.set_job_id(job);
  const auto stream = connection_->stub().WatchJob(&call, request);
  std::optional<v1::Job> finished;
  for (v1::JobEvent event; stream->Read(&event);) {
    if (event.has_finished()) finished = event.finished();
    on_event(event);
  }
  const grpc::Status status = stream->Finish();
  if (finished) return *finished;
  require(status, log_);
  throw Error("truecostd gave no result for job {}; see {}", job, log_.string());
}

void DaemonClient::cancel(std::int64_t job) const {
  ShortCall call;
  v1::CancelJobRequest request;
  request.set_job_id(job);
  v1::CancelJobResponse response;
  require(connection_->stub().CancelJob(&call, request, &response), log_);
}

std::int64_t DaemonClient::import_plans(const v1::ImportPlansRequest& request) const {
  ShortCall call;
  v1::ImportPlansResponse response;
  require(connection_->stub().ImportPlans(&call, request, &response), log_);
  return response.job_id();
}

std::int64_t DaemonClient::roll_back(std::int64_t job) const {
  ShortCall call;
  v1::RollBackRequest request;
  request.set_job_id(job);
  v1::RollBackResponse response;
  require(connection_->stub().RollBack(&call, request, &response), log_);
  return response.job_id();
}

std::optional<v1::GetStatusResponse> DaemonClient::status() const {
  ShortCall call;
  v1::GetStatusResponse response;
  const grpc::Status status = connection_->stub().GetStatus(&call, {}, &response);
  if (daemon_left(status)) return std::nullopt;
  require(status, log_);
  return response;
}

void DaemonClient::shut_down() const {
  ShortCall call;
  v1::ShutdownResponse response;
  const grpc::Status status = connection_->stub().Shutdown(&call, {}, &response);
  if (!daemon_left(status)) require(status, log_);
}

}  // namespace truecost
