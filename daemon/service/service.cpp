#include "daemon/service/service.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

#include "daemon/service/model_queries.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost {
namespace {

using grpc::ServerContext;
using grpc::Status;

constexpr int kMostSources = 4096;
constexpr const char* kNoSuchBuild = "the job token is not that of a running build";

}  // namespace

Service::Service(const Locations& locations)
    : target_(host_target()),
      database_(locations.database()),
      store_(database_),
      jobs_(store_, exchange_, locations) {}

Status Service::handle(const ServerContext* context, const std::function<void()>& handler) {
  called_ = true;
  if (context->deadline() < std::chrono::system_clock::now())
    return {grpc::DEADLINE_EXCEEDED, "the deadline had passed, so nothing was done"};
  // A message travels in a header, whose size clients limit.
  const auto refusal = [](grpc::StatusCode code, const std::exception& cause) {
    constexpr std::size_t kMostBytes = 2000;
    return Status(code, printable(std::string_view(cause.what()).substr(0, kMostBytes)));
  };
  try {
    handler();
    return Status::OK;
  } catch (const NotFound& cause) {
    return refusal(grpc::NOT_FOUND, cause);
  } catch (const NotNow& cause) {
    return refusal(grpc::FAILED_PRECONDITION, cause);
  } catch (const TooMuch& cause) {
    return refusal(grpc::RESOURCE_EXHAUSTED, cause);
  } catch (const Error& cause) {
    return refusal(grpc::INVALID_ARGUMENT, cause);
  } catch (const std::exception& failure) {
    spdlog::error("{}", failure.what());
    return refusal(grpc::INTERNAL, failure);
  }
}

/// A job's baseline must not change beneath it.
void Service::require_no_job() {
  const std::vector<v1::Job> active = jobs_.active_jobs();
  if (!active.empty())
    throw NotNow("job {} is not finished; wait for it, or cancel it", active.back().id());
}

std::vector<v1::Model> Service::models(v1::ModelChoice choice) {
  if (choice.target().empty()) choice.set_target(target_);
  std::vector<v1::Model> found = store_.models(choice);
  if (found.empty()) throw NotFound("there is no such model; `truecost calibrate` makes one");
  return found;
}

Status Service::GetPlan(ServerContext* context, const v1::GetPlanRequest* request,
                        v1::GetPlanResponse* response) {
  return handle(context, [&] {
    if (request->compile().sources_size() > kMostSources)
      throw TooMuch("a compile may have {} sources", kMostSources);
    if (request->job_token().empty()) {
      store_.served().answer(request->target().empty() ? target_ : request->target(),
                             request->compile(), *response);
      return;
    }
    const std::optional<v1::Plan> candidate = exchange_.plan_for(*request);
    if (!candidate) throw NotNow("{}", kNoSuchBuild);
    *response->mutable_plan() = *candidate;
  });
}

Status Service::ReportCompile(ServerContext* context, const v1::ReportCompileRequest* request,
                              v1::ReportCompileResponse* /*response*/) {
  return handle(context, [&] {
    if (!request->job_token().empty()) {
      if (!exchange_.report(*request)) throw NotNow("{}", kNoSuchBuild);
    } else if (request->failed()) {
      store_.add_failed_compile(request->compile());
    }
  });
}

Status Service::SubmitJob(ServerContext* context, const v1::SubmitJobRequest* request,
                          v1::SubmitJobResponse* response) {
  return handle(context, [&] { response->set_job_id(jobs_.submit(request->spec())); });
}

Status Service::WatchJob(ServerContext* context, const v1::WatchJobRequest* request,
                         grpc::ServerWriter<v1::JobEvent>* writer) {
  return handle(context, [&] {
    jobs_.watch(
        request->job_id(), [&](const v1::JobEvent& event) { writer->Write(event); },
        [&] { return !context->IsCancelled(); });
  });
}

Status Service::CancelJob(ServerContext* context, const v1::CancelJobRequest* request,
                          v1::CancelJobResponse* /*response*/) {
  return handle(context, [&] { jobs_.cancel(request->job_id()); });
}

Status Service::ResumeJob(ServerContext* context, const v1::ResumeJobRequest* request,
                          v1::ResumeJobResponse* /*response*/) {
  return handle(context, [&] { jobs_.resume(*request); });
}

Status Service::ListJobs(ServerContext* context, const v1::ListJobsRequest* request,
                         v1::ListJobsResponse* response) {
  return handle(context, [&] { *response = store_.list_jobs(request->page()); });
}

Status Service::ListOverrides(ServerContext* context, const v1::ListOverridesRequest* request,
                              v1::ListOverridesResponse* response) {
  return handle(context, [&] {
    *response = store_.served().list(request->target().empty() ? target_ : request->target(),
                                     request->page());
  });
}

Status Service::PruneSamples(ServerContext* context, const v1::PruneSamplesRequest* request,
                             v1::PruneSamplesResponse* response) {
  return handle(context, [&] {
    require_no_job();
    response->set_removed_samples(store_.prune(request->days()));
  });
}

Status Service::GetModel(ServerContext* context, const v1::GetModelRequest* request,
                         v1::GetModelResponse* response) {
  return handle(context, [&] {
    for (v1::Model& model : models(request->model())) *response->add_models() = std::move(model);
  });
}

Status Service::GetCost(ServerContext* context, const v1::GetCostRequest* request,
                        v1::GetCostResponse* response) {
  return handle(context, [&] {
    *response = find_costs(models(request->model()), *request);
    if (response->answers().empty())
      throw NotFound("no such cost was measured; GetModel lists all that were");
  });
}

Status Service::ImportPlans(ServerContext* context, const v1::ImportPlansRequest* request,
                            v1::ImportPlansResponse* response) {
  return handle(context, [&] {
    v1::Job job;
    job.set_state(v1::JOB_STATE_DONE);
    job.set_directory(printable(request->directory()));
    job.set_target(request->plans().target());
    job.set_created_unix_seconds(std::time(nullptr));
    job.mutable_imported()->set_file(printable(request->file()));
    if (request->plans().has_model()) require_no_job();
    store_.import_plans(job, request->plans());
    response->set_job_id(job.id());
  });
}

Status Service::RollBack(ServerContext* context, const v1::RollBackRequest* request,
                         v1::RollBackResponse* response) {
  return handle(context, [&] {
    require_no_job();
    response->set_job_id(store_.roll_back(request->job_id()));
  });
}

Status Service::GetStatus(ServerContext* context, const v1::GetStatusRequest* /*request*/,
                          v1::GetStatusResponse* response) {
  return handle(context, [&] {
    *response = store_.counts();
    response->set_version(TRUECOST_VERSION);
    response->set_pid(::getpid());
    response->set_target(target_);
    response->set_database(printable(database_.string()));
    response->set_port(port_);
    for (const v1::Job& job : jobs_.active_jobs()) *response->add_active_jobs() = job;
  });
}

Status Service::Shutdown(ServerContext* context, const v1::ShutdownRequest* /*request*/,
                         v1::ShutdownResponse* /*response*/) {
  return handle(context, [] { ::kill(::getpid(), SIGTERM); });
}

}  // namespace truecost
