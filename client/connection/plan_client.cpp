#include "client/connection/plan_client.h"

#include "client/connection/daemon_connection.h"
#include "proto/marshal/marshal.h"

namespace truecost {

PlanClient::PlanClient(Locations locations, Options options)
    : locations_(std::move(locations)), options_(options) {}

PlanClient::~PlanClient() = default;

template <typename Call>
void PlanClient::call(Call make_call) {
  const auto attempt = [&]() -> grpc::Status {
    if (!connection_) return {grpc::UNAVAILABLE, "it is not running"};
    grpc::ClientContext context;
    connection_->prepare(context, options_.patience);
    return make_call(connection_->stub(), context);
  };
  if (!connection_ && !options_.in_job && !DaemonConnection::shared_address().empty()) {
    connection_ = DaemonConnection::connect_relayed(
        locations_, options_.start_daemon ? options_.patience : std::chrono::milliseconds());
  }
  if (!connection_) connection_ = DaemonConnection::connect(locations_);
  grpc::Status status = attempt();
  if (connection_ && connection_->is_shared() && !status.ok())
    throw Unanswered("{}", connection_->explain(status));
  // A daemon that leaves because it was idle cancels the calls that have just reached it.
  const bool gone =
      status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
  if (gone && options_.start_daemon) {
    try {
      connection_ = DaemonConnection::connect_or_start(locations_, options_.patience);
    } catch (const Error& failure) {
      throw Unanswered("{}", failure.what());
    }
    status = attempt();
  }
  if (status.error_code() == grpc::INVALID_ARGUMENT) throw Error("{}", status.error_message());
  if (!status.ok()) {
    throw Unanswered("a call to truecostd failed ({}); see {}", status.error_message(),
                     locations_.log().string());
  }
}

PlanAnswer PlanClient::ask(const PlanRequest& request) {
  v1::GetPlanRequest message;
  to_message(request, &message);
  v1::GetPlanResponse response;
  call([&](v1::Truecost::Stub& stub, grpc::ClientContext& context) {
    return stub.GetPlan(&context, message, &response);
  });
  return from_message<PlanAnswer>(response);
}

void PlanClient::report(const CompileReport& report) {
  v1::ReportCompileRequest message;
  to_message(report, &message);
  v1::ReportCompileResponse response;
  call([&](v1::Truecost::Stub& stub, grpc::ClientContext& context) {
    return stub.ReportCompile(&context, message, &response);
  });
}

}  // namespace truecost
