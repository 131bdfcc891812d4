#include "daemon/service/service.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

#include <charconv>

#include "daemon/jobs/job_runner.h"
#include "proto/marshal/marshal.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost {
namespace {

using grpc::ServerContext;
using grpc::Status;

constexpr int kMostSources = 4096;
constexpr int kMostMarks = 4096;
constexpr const char* kNoSuchBuild = "the job token is not that of a running build";

/// Fills in the token for the next page of a list that `fetch(after, most)` gives in order of `id`.
auto page_of(const v1::Page& page, auto& response, auto id, const auto& fetch) {
  constexpr unsigned kUsual = 100;
  constexpr unsigned kMost = 1000;
  const int size = static_cast<int>(page.size() == 0 ? kUsual : std::min(page.size(), kMost));
  std::int64_t after = 0;
  const char* end = page.token().data() + page.token().size();
  const auto [stop, error] = std::from_chars(page.token().data(), end, after);
  if (!page.token().empty() && (stop != end || error != std::errc()))
    throw Error("the page token is not one that this list gave");
  auto items = fetch(after, size + 1);
  if (std::ssize(items) > size) {
    items.pop_back();
    response.set_next_page_token(std::to_string(items.back().*id));
  }
  return items;
}

}  // namespace

Service::Service(const Locations& locations, const std::string& owner)
    : target_(host_target()),
      database_(locations.database()),
      store_(database_, owner),
      jobs_(store_, exchange_, locations, run_job) {}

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
  const std::vector<Job> active = jobs_.active_jobs();
  if (!active.empty())
    throw NotNow("job {} is not finished; wait for it, or cancel it", active.back().id);
}

std::string Service::target_or_own(const std::string& target) const {
  return target.empty() ? target_ : target;
}

std::vector<Model> Service::models(const v1::ModelChoice& choice) {
  std::vector<Model> found = store_.models(
      {target_or_own(choice.target()), choice.compiler(), choice.march(), choice.version()});
  if (found.empty()) throw NotFound("there is no such model; `truecost calibrate` makes one");
  return found;
}

Status Service::GetPlan(ServerContext* context, const v1::GetPlanRequest* request,
                        v1::GetPlanResponse* response) {
  return handle(context, [&] {
    if (request->compile().sources_size() > kMostSources)
      throw TooMuch("a compile may have {} sources", kMostSources);
    if (request->marks_size() + request->projects_size() > kMostMarks)
      throw TooMuch("a compile may have {} marks and projects", kMostMarks);
    auto asked = from_message<PlanRequest>(*request);
    asked.target = target_or_own(asked.target);
    PlanAnswer answer;
    if (asked.job_token.empty()) {
      answer = store_.served().plan(asked);
      answer.plan.overrides.merge(store_.served().model(asked.target, asked.compile));
    } else if (std::optional<PluginPlan> candidate = exchange_.plan_for(asked)) {
      answer.plan = *std::move(candidate);
    } else {
      throw NotNow("{}", kNoSuchBuild);
    }
    to_message(answer, response);
  });
}

Status Service::GetPlanVersions(ServerContext* context, const v1::GetPlanVersionsRequest* request,
                                v1::GetPlanVersionsResponse* response) {
  return handle(context, [&] {
    to_message(store_.served().versions(target_or_own(request->target()), request->known_version()),
               response);
  });
}

Status Service::ReportCompile(ServerContext* context, const v1::ReportCompileRequest* request,
                              v1::ReportCompileResponse* /*response*/) {
  return handle(context, [&] {
    if (!request->job_token().empty()) {
      if (!exchange_.report(from_message<CompileReport>(*request)))
        throw NotNow("{}", kNoSuchBuild);
    } else if (request->failed()) {
      store_.add_failed_compile(from_message<CompileReport>(*request).compile);
    }
  });
}

Status Service::SubmitJob(ServerContext* context, const v1::SubmitJobRequest* request,
                          v1::SubmitJobResponse* response) {
  return handle(
      context, [&] { response->set_job_id(jobs_.submit(from_message<JobSpec>(request->spec()))); });
}

Status Service::WatchJob(ServerContext* context, const v1::WatchJobRequest* request,
                         grpc::ServerWriter<v1::JobEvent>* writer) {
  return handle(context, [&] {
    jobs_.watch(
        request->job_id(),
        [&](const JobEvent& event) {
          v1::JobEvent message;
          to_message(event, &message);
          writer->Write(message);
        },
        [&] { return !context->IsCancelled(); });
  });
}

Status Service::CancelJob(ServerContext* context, const v1::CancelJobRequest* request,
                          v1::CancelJobResponse* /*response*/) {
  return handle(context, [&] { jobs_.cancel(request->job_id()); });
}

Status Service::ResumeJob(ServerContext* context, const v1::ResumeJobRequest* request,
                          v1::ResumeJobResponse* /*response*/) {
  return handle(context, [&] {
    jobs_.resume(request->job_id(), from_message<Surroundings>(request->caller()),
                 request->budget_seconds());
  });
}

Status Service::ListJobs(ServerContext* context, const v1::ListJobsRequest* request,
                         v1::ListJobsResponse* response) {
  return handle(context, [&] {
    const auto fetch = std::bind_front(&Store::jobs_after, &store_);
    for (const Job& job : page_of(request->page(), *response, &Job::id, fetch))
      to_message(job, response->add_jobs());
  });
}

Status Service::ListOverrides(ServerContext* context, const v1::ListOverridesRequest* request,
                              v1::ListOverridesResponse* response) {
  return handle(context, [&] {
    const auto fetch = [&](std::int64_t id, int most) {
      return store_.served().after(id, target_or_own(request->target()), most);
    };
    for (const StoredOverride& each :
         page_of(request->page(), *response, &StoredOverride::id, fetch)) {
      v1::ListOverridesResponse::Entry& entry = *response->add_entries();
      to_message<Override>(each, entry.mutable_override());
      entry.set_job_id(each.job);
      entry.set_compiler(each.compiler);
      entry.set_flags(each.flags);
      entry.set_project(each.project);
    }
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
    for (const Model& model : models(request->model())) to_message(model, response->add_models());
  });
}

Status Service::GetCost(ServerContext* context, const v1::GetCostRequest* request,
                        v1::GetCostResponse* response) {
  return handle(context, [&] {
    const auto selects = [](const std::string& wanted, std::string_view own) {
      return wanted.empty() || wanted == own;
    };
    for (const Model& model : models(request->model())) {
      for (const OperationCost& cost : model.costs) {
        const auto& [knob, op, type] = cost.operation;
        if (!selects(request->knob(), knob->name) || !selects(request->op(), op) ||
            !selects(request->type(), type))
          continue;
        v1::GetCostResponse::Answer& answer = *response->add_answers();
        answer.set_version(model.version);
        answer.set_march(model.march);
        answer.set_metric(model.metric);
        to_message(cost, answer.mutable_cost());
        for (const Belief& belief : model.beliefs) {
          if (belief.setting.knob == knob) to_message(belief, answer.add_beliefs());
        }
      }
    }
    if (response->answers().empty())
      throw NotFound("no such cost was measured; GetModel lists all that were");
  });
}

Status Service::ImportPlans(ServerContext* context, const v1::ImportPlansRequest* request,
                            v1::ImportPlansResponse* response) {
  return handle(context, [&] {
    const auto plans = from_message<PlanSet>(request->plans());
    Job job{.state = JobState::kDone,
            .directory = printable(request->directory()),
            .target = plans.target,
            .created_unix_seconds = std::time(nullptr),
            .imported = ImportResult{printable(request->file())}};
    if (!plans.model.empty()) require_no_job();
    response->set_replaced(store_.import_plans(job, plans));
    response->set_job_id(job.id);
  });
}

Status Service::RollBack(ServerContext* context, const v1::RollBackRequest* request,
                         v1::RollBackResponse* response) {
  return handle(context, [&] {
    require_no_job();
    if (request->undo()) store_.undo_rollback(request->job_id());
    response->set_job_id(request->undo() ? request->job_id() : store_.roll_back(request->job_id()));
  });
}

Status Service::GetStatus(ServerContext* context, const v1::GetStatusRequest* /*request*/,
                          v1::GetStatusResponse* response) {
  return handle(context, [&] {
    DaemonStatus status = store_.counts();
    status.version = TRUECOST_VERSION;
    status.pid = ::getpid();
    status.target = target_;
    status.database = printable(database_.string());
    status.port = port_;
    status.active_jobs = jobs_.active_jobs();
    to_message(status, response);
  });
}

Status Service::Shutdown(ServerContext* context, const v1::ShutdownRequest* /*request*/,
                         v1::ShutdownResponse* /*response*/) {
  return handle(context, [] { ::kill(::getpid(), SIGTERM); });
}

}  // namespace truecost
