// The API as the owner of the daemon's socket sees it.
//
// Handlers only convert, delegate and log. They run on gRPC's threads; the store, the exchange and
// the queue each guard themselves.
#pragma once

#include <truecost/v1/service.grpc.pb.h>

#include <atomic>

#include "daemon/jobs/job_queue.h"

namespace truecost {

class Service final : public v1::Truecost::Service {
 public:
  /// `owner` is as for the store.
  Service(const Locations& locations, const std::string& owner);

  grpc::Status GetPlan(grpc::ServerContext* context, const v1::GetPlanRequest* request,
                       v1::GetPlanResponse* response) override;
  grpc::Status GetPlanVersions(grpc::ServerContext* context,
                               const v1::GetPlanVersionsRequest* request,
                               v1::GetPlanVersionsResponse* response) override;
  grpc::Status ReportCompile(grpc::ServerContext* context, const v1::ReportCompileRequest* request,
                             v1::ReportCompileResponse* response) override;
  grpc::Status SubmitJob(grpc::ServerContext* context, const v1::SubmitJobRequest* request,
                         v1::SubmitJobResponse* response) override;
  grpc::Status CancelJob(grpc::ServerContext* context, const v1::CancelJobRequest* request,
                         v1::CancelJobResponse* response) override;
  grpc::Status ResumeJob(grpc::ServerContext* context, const v1::ResumeJobRequest* request,
                         v1::ResumeJobResponse* response) override;
  grpc::Status ListJobs(grpc::ServerContext* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* response) override;
  grpc::Status ListOverrides(grpc::ServerContext* context, const v1::ListOverridesRequest* request,
                             v1::ListOverridesResponse* response) override;
  grpc::Status PruneSamples(grpc::ServerContext* context, const v1::PruneSamplesRequest* request,
                            v1::PruneSamplesResponse* response) override;
  grpc::Status GetModel(grpc::ServerContext* context, const v1::GetModelRequest* request,
                        v1::GetModelResponse* response) override;
  grpc::Status GetCost(grpc::ServerContext* context, const v1::GetCostRequest* request,
                       v1::GetCostResponse* response) override;
  grpc::Status ImportPlans(grpc::ServerContext* context, const v1::ImportPlansRequest* request,
                           v1::ImportPlansResponse* response) override;
  grpc::Status RollBack(grpc::ServerContext* context, const v1::RollBackRequest* request,
                        v1::RollBackResponse* response) override;
  grpc::Status GetStatus(grpc::ServerContext* context, const v1::GetStatusRequest* request,
                         v1::GetStatusResponse* response) override;
  grpc::Status Shutdown(grpc::ServerContext* context, const v1::ShutdownRequest* request,
                        v1::ShutdownResponse* response) override;
  grpc::Status WatchJob(grpc::ServerContext* context, const v1::WatchJobRequest* request,
                        grpc::ServerWriter<v1::JobEvent>* writer) override;

  /// For GetStatus.
  void set_port(int port) { port_ = port; }
  /// No job is active, and no call came since this was last asked.
  bool was_idle() { return !called_.exchange(false) && jobs_.active_jobs().empty(); }
  void close() { jobs_.close(); }

 private:
  /// Turns what the handler throws into a status.
  grpc::Status handle(const grpc::ServerContext* context, const std::function<void()>& handler);
  void require_no_job();
  [[nodiscard]] std::string target_or_own(const std::string& target) const;
  std::vector<Model> models(const v1::ModelChoice& choice);

  std::string target_;
  std::filesystem::path database_;
  std::atomic<int> port_ = 0;
  Store store_;
  CompileExchange exchange_;
  JobQueue jobs_;
  std::atomic<bool> called_ = false;
};

}  // namespace truecost
