#include "client/wrapper/plan/plan_client.h"

#include "client/connection/daemon_connection.h"
#include "client/wrapper/command/llvm_text.h"
#include "client/wrapper/plan/model_choice.h"
#include "proto/marshal/message_json.h"
#include "proto/marshal/plan_messages.h"
#include "support/error.h"

namespace truecost::wrapper {
namespace {

void fill(v1::Compile& message, const Compile& compile, const Locations& locations) {
  message.set_compiler(to_valid_utf8(compile.compiler.describe()));
  for (const std::string& flag : compile.invocation.codegen_flags) message.add_codegen_flags(flag);
  for (const SourceIdentity& source : compile.sources) {
    v1::Source& entry = *message.add_sources();
    entry.set_unit(source.unit);
    entry.set_digest(source.digest);
  }
  if (compile.pass_through || compile.sources.empty()) return;
  const std::optional<std::int64_t> model =
      chosen_model(compile.invocation.sources.front().path, locations);
  message.set_without_model(!model);
  message.set_model_version(model.value_or(0));
}

CompilePlan to_compile_plan(const v1::Plan& plan) {
  return {.overrides = plan.overrides().empty() ? Plan() : from_message(plan),
          .watch = {plan.watch().begin(), plan.watch().end()}};
}

}  // namespace

v1::GetPlanRequest plan_request(const Compile& compile, const Locations& locations) {
  v1::GetPlanRequest request;
  fill(*request.mutable_compile(), compile, locations);
  request.set_target(to_valid_utf8(environment_variable(kTargetVariable)));
  return request;
}

CompilePlan CompilePlan::from_json(const std::string& text) {
  v1::Plan message;
  parse_json(text, message);
  return to_compile_plan(message);
}

bool CompilePlan::has_own_overrides() const {
  return !overrides.empty() && overrides.rbegin()->first.layer != Layer::kModel;
}

std::string CompilePlan::json() const {
  v1::Plan message = to_message(overrides);
  for (const std::string& symbol : watch) message.add_watch(symbol);
  return to_json(message);
}

PlanClient::PlanClient(Locations locations, Options options)
    : locations_(std::move(locations)), options_(std::move(options)) {}

PlanClient::~PlanClient() = default;

template <typename Call>
void PlanClient::call(Call make_call) {
  const auto attempt = [&]() -> grpc::Status {
    if (!connection_) return {grpc::UNAVAILABLE, "it is not running"};
    grpc::ClientContext context;
    connection_->prepare(context, options_.patience);
    return make_call(connection_->stub(), context);
  };
  if (!connection_ && options_.job_token.empty()) connection_ = DaemonConnection::connect_shared();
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

v1::GetPlanResponse PlanClient::ask(const v1::GetPlanRequest& request) {
  v1::GetPlanResponse response;
  call([&](v1::Truecost::Stub& stub, grpc::ClientContext& context) {
    return stub.GetPlan(&context, request, &response);
  });
  return response;
}

CompilePlan PlanClient::get_plan(const Compile& compile) {
  v1::GetPlanRequest request = plan_request(compile, locations_);
  request.set_job_token(options_.job_token);
  return to_compile_plan(ask(request).plan());
}

void PlanClient::report(const Compile& compile, const CompileReport& report) {
  v1::ReportCompileRequest request;
  fill(*request.mutable_compile(), compile, locations_);
  request.set_failed(report.failed);
  if (compile.pass_through)
    request.set_passed_through(std::string(describe(*compile.pass_through)));
  if (!options_.job_token.empty()) {
    request.set_job_token(options_.job_token);
    for (const std::filesystem::path& output : compile.invocation.outputs) {
      if (output != "-") request.add_outputs(std::filesystem::absolute(output));
    }
    request.set_log_directory(report.log_directory);
    request.set_link_log_directory(report.link_log_directory);
    for (const std::string& argument : report.arguments) request.add_arguments(argument);
    request.set_directory(std::filesystem::current_path());
  }
  v1::ReportCompileResponse response;
  call([&](v1::Truecost::Stub& stub, grpc::ClientContext& context) {
    return stub.ReportCompile(&context, request, &response);
  });
}

}  // namespace truecost::wrapper
