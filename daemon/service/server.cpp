// Handlers only convert, delegate and log. They run on gRPC's threads; the store, the exchange and
// the queue each guard themselves.
#include "daemon/service/server.h"

#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>
#include <truecost/v1/service.grpc.pb.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

#include "daemon/jobs/job_queue.h"
#include "daemon/service/model_queries.h"
#include "daemon/service/target.h"
#include "daemon/store/plan_messages.h"
#include "models/error.h"

namespace truecost {
namespace {

using grpc::ServerContext;
using grpc::Status;
using grpc::StatusCode;

constexpr int kMostRequestBytes = 16 << 20;

Status no_such_job(std::int64_t id) {
  return {StatusCode::NOT_FOUND, fmt::format("there is no job {}; see `truecost jobs`", id)};
}

Status no_such_build() {
  return {StatusCode::FAILED_PRECONDITION, "the job token is not that of a running build"};
}

Status no_such_model() {
  return {StatusCode::NOT_FOUND, "there is no such model; `truecost calibrate` makes one"};
}

class Service final : public v1::Truecost::Service {
 public:
  explicit Service(const Locations& locations)
      : database_(locations.database()),
        store_(database_),
        jobs_(store_, exchange_, target_, locations.cache / "job") {}

  Status GetPlan(ServerContext* /*context*/, const v1::GetPlanRequest* request,
                 v1::GetPlanResponse* response) override {
    return handle([&] {
      if (request->job_token().empty()) {
        const std::string& target = request->target().empty() ? target_ : request->target();
        std::set<std::string> stale;
        Plan plan = store_.served_plan(target, request->compile(), &stale);
        response->mutable_stale_fingerprints()->Add(stale.begin(), stale.end());
        plan.merge(store_.model_plan(target, request->compile()));
        *response->mutable_plan() = to_message(plan);
        return Status::OK;
      }
      const std::optional<v1::Plan> candidate = exchange_.plan_for(*request);
      if (!candidate) return no_such_build();
      *response->mutable_plan() = *candidate;
      return Status::OK;
    });
  }

  Status ReportCompile(ServerContext* /*context*/, const v1::ReportCompileRequest* request,
                       v1::ReportCompileResponse* /*response*/) override {
    return handle([&] {
      if (!request->job_token().empty()) {
        return exchange_.report(*request) ? Status::OK : no_such_build();
      }
      if (request->failed()) {
        spdlog::warn("a tuned compile failed, and was done again bare");
        store_.add_failed_compile(request->compile());
      }
      return Status::OK;
    });
  }

  Status SubmitJob(ServerContext* /*context*/, const v1::SubmitJobRequest* request,
                   v1::SubmitJobResponse* response) override {
    return handle([&] {
      response->set_job_id(jobs_.submit(request->spec()));
      return Status::OK;
    });
  }

  Status WatchJob(ServerContext* context, const v1::WatchJobRequest* request,
                  grpc::ServerWriter<v1::JobEvent>* writer) override {
    return handle([&] {
      const bool known = jobs_.watch(
          request->job_id(), [&](const v1::JobEvent& event) { writer->Write(event); },
          [&] { return !context->IsCancelled(); });
      return known ? Status::OK : no_such_job(request->job_id());
    });
  }

  Status CancelJob(ServerContext* /*context*/, const v1::CancelJobRequest* request,
                   v1::CancelJobResponse* /*response*/) override {
    return handle([&] {
      return jobs_.cancel(request->job_id()) ? Status::OK : no_such_job(request->job_id());
    });
  }

  Status GetModel(ServerContext* /*context*/, const v1::GetModelRequest* request,
                  v1::GetModelResponse* response) override {
    return handle([&] {
      for (v1::Model& model : models(request->model())) *response->add_models() = std::move(model);
      return response->models().empty() ? no_such_model() : Status::OK;
    });
  }

  Status GetCost(ServerContext* /*context*/, const v1::GetCostRequest* request,
                 v1::GetCostResponse* response) override {
    return handle([&] {
      const std::vector<v1::Model> found = models(request->model());
      if (found.empty()) return no_such_model();
      *response = find_costs(found, *request);
      if (!response->answers().empty()) return Status::OK;
      return Status(StatusCode::NOT_FOUND,
                    "no such cost was measured; GetModel lists all that were");
    });
  }

  Status ImportPlans(ServerContext* /*context*/, const v1::ImportPlansRequest* request,
                     v1::ImportPlansResponse* response) override {
    return handle([&] {
      v1::Job job;
      job.set_state(v1::JOB_STATE_DONE);
      job.set_directory(request->directory());
      job.set_target(request->plans().target());
      job.set_created_unix_seconds(std::time(nullptr));
      job.mutable_imported()->set_file(request->file());
      require_no_job();
      store_.import_plans(job, request->plans());
      response->set_job_id(job.id());
      return Status::OK;
    });
  }

  Status RollBack(ServerContext* /*context*/, const v1::RollBackRequest* request,
                  v1::RollBackResponse* response) override {
    return handle([&] {
      require_no_job();
      response->set_job_id(store_.roll_back(request->job_id()));
      return Status::OK;
    });
  }

  Status GetStatus(ServerContext* /*context*/, const v1::GetStatusRequest* /*request*/,
                   v1::GetStatusResponse* response) override {
    return handle([&] {
      response->set_version(TRUECOST_VERSION);
      response->set_pid(::getpid());
      response->set_target(target_);
      response->set_database(database_);
      for (const v1::Job& job : jobs_.active_jobs()) *response->add_active_jobs() = job;
      const StoreCounts counts = store_.counts();
      response->set_finished_jobs(counts.finished_jobs);
      response->set_served_functions(counts.served_functions);
      response->set_failed_compiles(counts.failed_compiles);
      return Status::OK;
    });
  }

  Status Shutdown(ServerContext* /*context*/, const v1::ShutdownRequest* /*request*/,
                  v1::ShutdownResponse* /*response*/) override {
    ::kill(::getpid(), SIGTERM);
    return Status::OK;
  }

  /// No job is active, and no call came since this was last asked.
  bool was_idle() { return !called_.exchange(false) && jobs_.active_jobs().empty(); }
  void close() { jobs_.close(); }

 private:
  /// A job's baseline must not change beneath it, and changes are undone in the order of their
  /// jobs.
  void require_no_job() {
    const std::vector<v1::Job> active = jobs_.active_jobs();
    if (!active.empty())
      throw Error("job {} is not finished; wait for it, or cancel it", active.back().id());
  }

  std::vector<v1::Model> models(v1::ModelChoice choice) {
    if (choice.target().empty()) choice.set_target(target_);
    return store_.models(choice);
  }

  template <typename Handler>
  Status handle(Handler handler) {
    called_ = true;
    try {
      return handler();
    } catch (const Error& refusal) {
      return {StatusCode::INVALID_ARGUMENT, refusal.what()};
    } catch (const std::exception& failure) {
      spdlog::error("{}", failure.what());
      return {StatusCode::INTERNAL, failure.what()};
    }
  }

  std::string target_ = host_target();
  std::filesystem::path database_;
  Store store_;
  CompileExchange exchange_;
  JobQueue jobs_;
  std::atomic<bool> called_ = false;
};

}  // namespace

void serve(const Locations& locations, Seconds idle_limit) {
  // Blocked before any thread starts, so that only the wait below receives them.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&endings, signal);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  Service service(locations);
  const SocketAddress address(locations);
  std::filesystem::permissions(locations.socket_folder(), std::filesystem::perms::owner_all);
  std::filesystem::remove(address.path());
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address.uri(), grpc::InsecureServerCredentials());
  builder.SetMaxReceiveMessageSize(kMostRequestBytes);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) throw Error("cannot listen in {}", locations.socket_folder().string());
  spdlog::info("truecostd {} serves {} from {}", TRUECOST_VERSION, host_target(),
               locations.database().string());

  const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(idle_limit).count();
  const timespec patience{.tv_sec = nanoseconds / std::nano::den,
                          .tv_nsec = nanoseconds % std::nano::den};
  while (sigtimedwait(&endings, nullptr, &patience) < 0 && !service.was_idle()) {
  }
  spdlog::info("stopping");
  // The builds that restore a job's tree still need their plans served.
  service.close();
  server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(2));
}

}  // namespace truecost
