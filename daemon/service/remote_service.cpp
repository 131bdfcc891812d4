// A call that is not named here is not answered, so a new one starts out closed.
#include "daemon/service/remote_service.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/security/auth_context.h>

#include <algorithm>

namespace truecost {
namespace {

using grpc::ServerContext;
using grpc::Status;

std::string_view view(const grpc::string_ref& text) { return {text.data(), text.size()}; }

std::string_view token_of(const ServerContext& context) {
  constexpr std::string_view kScheme = "Bearer ";
  const auto header = context.client_metadata().find("authorization");
  if (header == context.client_metadata().end() || !view(header->second).starts_with(kScheme))
    return {};
  return view(header->second).substr(kScheme.size());
}

class RemoteService final : public v1::Truecost::Service {
 public:
  RemoteService(v1::Truecost::Service& owners, const ServerConfig& config)
      : owners_(owners), config_(config) {}

  Status GetPlan(ServerContext* context, const v1::GetPlanRequest* request,
                 v1::GetPlanResponse* response) override {
    if (!request->job_token().empty()) return refuse(*context);
    return with(Right::kRead, *context,
                [&] { return owners_.GetPlan(context, request, response); });
  }

  Status ReportCompile(ServerContext* context, const v1::ReportCompileRequest* request,
                       v1::ReportCompileResponse* response) override {
    if (!request->job_token().empty()) return refuse(*context);
    return with(Right::kRead, *context,
                [&] { return owners_.ReportCompile(context, request, response); });
  }

  Status ListOverrides(ServerContext* context, const v1::ListOverridesRequest* request,
                       v1::ListOverridesResponse* response) override {
    return with(Right::kRead, *context,
                [&] { return owners_.ListOverrides(context, request, response); });
  }

  Status GetModel(ServerContext* context, const v1::GetModelRequest* request,
                  v1::GetModelResponse* response) override {
    return with(Right::kRead, *context,
                [&] { return owners_.GetModel(context, request, response); });
  }

  Status GetCost(ServerContext* context, const v1::GetCostRequest* request,
                 v1::GetCostResponse* response) override {
    return with(Right::kRead, *context,
                [&] { return owners_.GetCost(context, request, response); });
  }

  Status ImportPlans(ServerContext* context, const v1::ImportPlansRequest* request,
                     v1::ImportPlansResponse* response) override {
    return with(Right::kPublish, *context,
                [&] { return owners_.ImportPlans(context, request, response); });
  }

  Status GetStatus(ServerContext* context, const v1::GetStatusRequest* request,
                   v1::GetStatusResponse* response) override {
    return with(Right::kRead, *context, [&] {
      Status status = owners_.GetStatus(context, request, response);
      response->clear_pid();
      response->clear_database();
      response->clear_active_jobs();
      return status;
    });
  }

  Status WatchJob(ServerContext* context, const v1::WatchJobRequest* /*request*/,
                  grpc::ServerWriter<v1::JobEvent>* /*writer*/) override {
    return refuse(*context);
  }

  Status SubmitJob(ServerContext* context, const v1::SubmitJobRequest* /*request*/,
                   v1::SubmitJobResponse* /*response*/) override {
    return refuse(*context);
  }

  Status CancelJob(ServerContext* context, const v1::CancelJobRequest* /*request*/,
                   v1::CancelJobResponse* /*response*/) override {
    return refuse(*context);
  }

  Status ResumeJob(ServerContext* context, const v1::ResumeJobRequest* /*request*/,
                   v1::ResumeJobResponse* /*response*/) override {
    return refuse(*context);
  }

  Status ListJobs(ServerContext* context, const v1::ListJobsRequest* /*request*/,
                  v1::ListJobsResponse* /*response*/) override {
    return refuse(*context);
  }

  Status PruneSamples(ServerContext* context, const v1::PruneSamplesRequest* /*request*/,
                      v1::PruneSamplesResponse* /*response*/) override {
    return refuse(*context);
  }

  Status RollBack(ServerContext* context, const v1::RollBackRequest* /*request*/,
                  v1::RollBackResponse* /*response*/) override {
    return refuse(*context);
  }

  Status Shutdown(ServerContext* context, const v1::ShutdownRequest* /*request*/,
                  v1::ShutdownResponse* /*response*/) override {
    return refuse(*context);
  }

 private:
  [[nodiscard]] Right right_of(const ServerContext& context) const {
    const Right by_token = config_.right_of_token(token_of(context));
    if (config_.client_ca.empty()) return by_token;
    // The handshake has checked any certificate that was shown.
    const std::shared_ptr<const grpc::AuthContext> peer = context.auth_context();
    if (peer->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME).empty()) return by_token;
    const std::vector<grpc::string_ref> names =
        peer->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME);
    return std::max(by_token, config_.right_of_certificate(names.empty() ? "" : view(names[0])));
  }

  template <typename Call>
  [[nodiscard]] Status with(Right needed, const ServerContext& context, Call call) const {
    const Right held = right_of(context);
    if (held >= needed) return call();
    if (held != Right::kNone)
      return {grpc::PERMISSION_DENIED, "this client may read, but not publish"};
    return {grpc::UNAUTHENTICATED, token_of(context).empty()
                                       ? "the server needs a token or a client certificate"
                                       : "the server does not know this token"};
  }

  [[nodiscard]] Status refuse(const ServerContext& context) const {
    return with(Right::kRead, context, [] {
      return Status(grpc::PERMISSION_DENIED, "only the owner of the daemon's socket may do this");
    });
  }

  v1::Truecost::Service& owners_;
  const ServerConfig& config_;
};

}  // namespace

std::unique_ptr<grpc::Service> remote_service(v1::Truecost::Service& owners,
                                              const ServerConfig& config) {
  return std::make_unique<RemoteService>(owners, config);
}

}  // namespace truecost
