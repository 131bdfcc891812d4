#include "client/connection/daemon_client.h"

#include "client/connection/daemon_connection.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"

namespace truecost {
namespace {

using Stub = v1::Truecost::Stub;

constexpr std::chrono::seconds kPatience{20};
constexpr std::chrono::hours kPatienceForWholeStore{1};

bool daemon_left(const grpc::Status& status) {
  return status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
}

void require(const grpc::Status& status, const std::filesystem::path& log) {
  if (status.ok()) return;
  if (daemon_left(status)) throw Error("truecostd has gone away; see {}", log.string());
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) {
    throw Error("truecostd did not answer in time; see {}", log.string());
  }
  throw Error("{}", status.error_message());
}

template <typename Request>
Request about_job(std::int64_t job) {
  Request request;
  request.set_job_id(job);
  return request;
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

std::optional<DaemonClient> DaemonClient::shared() {
  std::unique_ptr<DaemonConnection> connection = DaemonConnection::connect_shared();
  if (!connection) return std::nullopt;
  return DaemonClient(std::move(connection), {});
}

/// False if a private daemon may have left, and has.
template <typename Method, typename Request, typename Response>
bool DaemonClient::call(Method method, const Request& request, Response& response,
                        std::chrono::seconds patience, bool may_have_left) const {
  grpc::ClientContext context;
  connection_->prepare(context, patience);
  const grpc::Status status = (connection_->stub().*method)(&context, request, &response);
  if (!status.ok() && connection_->is_shared()) throw Error("{}", connection_->explain(status));
  if (may_have_left && daemon_left(status)) return false;
  require(status, log_);
  return true;
}

std::int64_t DaemonClient::submit(const JobSpec& spec) const {
  v1::SubmitJobRequest request;
  to_message(spec, request.mutable_spec());
  v1::SubmitJobResponse response;
  call(&Stub::SubmitJob, request, response, kPatience);
  return response.job_id();
}

void DaemonClient::resume(std::int64_t job, const Surroundings& caller,
                          double budget_seconds) const {
  auto request = about_job<v1::ResumeJobRequest>(job);
  to_message(caller, request.mutable_caller());
  request.set_budget_seconds(budget_seconds);
  v1::ResumeJobResponse response;
  call(&Stub::ResumeJob, request, response, kPatience);
}

Job DaemonClient::watch(std::int64_t job,
                        const std::function<void(const JobEvent&)>& on_event) const {
  // No deadline: the job may wait behind others for any time, and a daemon's death ends the stream.
  grpc::ClientContext context;
  const auto stream = connection_->stub().WatchJob(&context, about_job<v1::WatchJobRequest>(job));
  std::optional<Job> finished;
  for (v1::JobEvent message; stream->Read(&message);) {
    const auto event = from_message<JobEvent>(message);
    if (event.finished) finished = event.finished;
    on_event(event);
  }
  const grpc::Status status = stream->Finish();
  if (finished) return *finished;
  if (daemon_left(status)) {
    throw Error("truecostd has gone away; see {}\n`truecost resume {}` goes on from where it was.",
                log_.string(), job);
  }
  require(status, log_);
  throw Error("truecostd gave no result for job {}; see {}", job, log_.string());
}

void DaemonClient::cancel(std::int64_t job) const {
  v1::CancelJobResponse response;
  call(&Stub::CancelJob, about_job<v1::CancelJobRequest>(job), response, kPatience);
}

DaemonClient::Imported DaemonClient::import_plans(const PlanSet& plans,
                                                  const std::string& directory,
                                                  const std::string& file) const {
  v1::ImportPlansRequest request;
  to_message(plans, request.mutable_plans());
  request.set_directory(directory);
  request.set_file(file);
  v1::ImportPlansResponse response;
  call(&Stub::ImportPlans, request, response, kPatience);
  return {response.job_id(), response.replaced()};
}

std::int64_t DaemonClient::roll_back(std::int64_t job, bool undo) const {
  auto request = about_job<v1::RollBackRequest>(job);
  request.set_undo(undo);
  v1::RollBackResponse response;
  call(&Stub::RollBack, request, response, kPatience);
  return response.job_id();
}

std::uint64_t DaemonClient::prune(unsigned days) const {
  v1::PruneSamplesRequest request;
  request.set_days(days);
  v1::PruneSamplesResponse response;
  call(&Stub::PruneSamples, request, response, kPatienceForWholeStore);
  return response.removed_samples();
}

std::optional<DaemonStatus> DaemonClient::status() const {
  v1::GetStatusResponse response;
  if (!call(&Stub::GetStatus, v1::GetStatusRequest(), response, kPatience, /*may_have_left=*/true))
    return std::nullopt;
  return from_message<DaemonStatus>(response);
}

void DaemonClient::shut_down() const {
  v1::ShutdownResponse response;
  call(&Stub::Shutdown, v1::ShutdownRequest(), response, kPatience, /*may_have_left=*/true);
}

}  // namespace truecost
