// A call that is not named here is not answered, so a new one starts out closed.
#include "daemon/service/remote_service.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/security/auth_context.h>

#include <algorithm>
#include <optional>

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

/// No right that a client on the network can hold.
constexpr std::optional<Right> kOwner;

#define PASS_ON(Call, needed)                                               \
  Status Call(ServerContext* context, const v1::Call##Request* request,     \
              v1::Call##Response* response) override {                      \
    const Status status = admit(needed, *context);                          \
    return status.ok() ? owners_.Call(context, request, response) : status; \
  }

class RemoteService final : public v1::Truecost::Service {
 public:
  RemoteService(v1::Truecost::Service& owners, const ServerConfig& config)
      : owners_(owners), config_(config) {}

  PASS_ON(ListOverrides, Right::kRead)
  PASS_ON(GetPlanVersions, Right::kRead)
  PASS_ON(GetModel, Right::kRead)
  PASS_ON(GetCost, Right::kRead)
  // A job's builds run on the daemon's own machine.
  PASS_ON(GetPlan, request->job_token().empty() ? Right::kRead : kOwner)
  PASS_ON(ReportCompile, request->job_token().empty() ? Right::kRead : kOwner)
  PASS_ON(ImportPlans, Right::kPublish)
  PASS_ON(SubmitJob, kOwner)
  PASS_ON(CancelJob, kOwner)
  PASS_ON(ResumeJob, kOwner)
  PASS_ON(ListJobs, kOwner)
  PASS_ON(PruneSamples, kOwner)
  PASS_ON(RollBack, kOwner)
  PASS_ON(Shutdown, kOwner)

  Status GetStatus(ServerContext* context, const v1::GetStatusRequest* request,
                   v1::GetStatusResponse* response) override {
    Status status = admit(Right::kRead, *context);
    if (status.ok()) status = owners_.GetStatus(context, request, response);
    response->clear_pid();
    response->clear_database();
    response->clear_active_jobs();
    return status;
  }

  Status WatchJob(ServerContext* context, const v1::WatchJobRequest* /*request*/,
                  grpc::ServerWriter<v1::JobEvent>* /*writer*/) override {
    return admit(kOwner, *context);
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

  [[nodiscard]] Status admit(std::optional<Right> needed, const ServerContext& context) const {
    const Right held = right_of(context);
    if (held == Right::kNone) {
      return {grpc::UNAUTHENTICATED, token_of(context).empty()
                                         ? "the server needs a token or a client certificate"
                                         : "the server does not know this token"};
    }
    if (!needed)
      return {grpc::PERMISSION_DENIED, "only the owner of the daemon's socket may do this"};
    if (held < *needed) return {grpc::PERMISSION_DENIED, "this client may read, but not publish"};
    return Status::OK;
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
