#include "daemon/calibrate/model_record.h"

#include <cmath>
#include <set>

#include "proto/marshal/plan_messages.h"

namespace truecost {
namespace {

constexpr std::array kRoleNames = {"fit", "check", "test"};

v1::Cost cost_message(const CalibratedModel& model, const Operation& operation, double llvm_cost) {
  v1::Cost cost;
  cost.set_knob(std::string(operation.knob->name));
  cost.set_op(operation.op);
  cost.set_type(operation.type);
  cost.set_llvm_cost(llvm_cost);
  if (!operation.is_vector()) return cost;
  for (const auto& [transform, fit] : model.fits) {
    v1::FittedCost& fitted = *cost.add_transforms();
    const auto use = fit.uses().find(operation);
    fitted.set_transform(transform);
    fitted.set_samples(use == fit.uses().end() ? 0 : use->second.samples);
    fitted.set_fitted_percent(std::round(100 * fit.factor(operation)));
    fitted.set_served_percent(model.beats_llvm ? percentage_in(model.plan, transform, operation)
                                               : 100);
  }
  return cost;
}

void add_costs(const CalibratedModel& model, v1::Model& message) {
  std::set<Operation> listed;
  for (const OperationTime& timed : model.operations) {
    v1::Cost& cost = *message.add_costs() =
        cost_message(model, timed.operation, total_cost(timed.prices));
    cost.set_form(timed.form);
    cost.set_measured(timed.time);
    cost.set_measured_cost(timed.time / model.unit_time);
    listed.insert(timed.operation);
  }
  for (const auto& [transform, fit] : model.fits) {
    for (const auto& [operation, use] : fit.uses()) {
      if (!listed.insert(operation).second) continue;
      *message.add_costs() = cost_message(model, operation, use.llvm_cost);
    }
  }
}

v1::HeldOut held_out(const CalibratedModel& model) {
  v1::HeldOut message;
  const Interval interval =
      model.gain.count < 2 ? Interval() : model.gain.interval(kModelConfidence);
  message.set_kernels(model.gain.count);
  message.set_speedup(std::exp(model.gain.mean));
  message.set_low(std::exp(interval.low));
  message.set_high(std::exp(interval.high));
  message.set_loops(model.llvm_errors.loops);
  const auto fill = [](const WidthErrors& errors, v1::WidthErrors& into) {
    into.set_wrong(errors.wrong);
    into.set_time_lost(errors.time_lost);
  };
  fill(model.llvm_errors, *message.mutable_llvm());
  fill(model.model_errors, *message.mutable_model());
  return message;
}

void add_kernels(const CalibratedModel& model, const std::vector<Kernel>& corpus,
                 v1::Model& message) {
  for (const auto& [index, seen] : model.with_model) {
    const Kernel& kernel = corpus[index];
    v1::KernelOutcome& outcome = *message.add_kernels();
    outcome.set_name(kernel.name);
    outcome.set_family(std::string(kernel.family));
    outcome.set_transform(std::string(kernel.transform));
    outcome.set_role(kRoleNames.at(static_cast<std::size_t>(kernel.role)));
    outcome.set_llvm_decision(model.with_llvm.at(index).decision);
    outcome.set_model_decision(seen.decision);
    outcome.set_speedup(std::exp(mean(seen.gains)));
    const auto widths = model.width_gains.find(index);
    if (widths == model.width_gains.end()) continue;
    for (const auto& [width, gain] : widths->second) {
      (*outcome.mutable_speedup_by_width())[width] = std::exp(gain);
    }
    const Observation& own = model.with_llvm.at(index);
    outcome.set_llvm_width(own.width);
    for (const auto& [width, cost] : model.width_costs.at(index)) {
      if (cost > 0 && !own.prices.empty())
        (*outcome.mutable_predicted_by_width())[width] = total_cost(own.prices) / cost;
    }
  }
}

}  // namespace

v1::Model to_message(const CalibratedModel& model, const std::vector<Kernel>& corpus,
                     const std::string& isa) {
  v1::Model message;
  message.set_isa(isa);
  message.set_accepted(model.beats_llvm);
  message.set_verdict(model.verdict);
  Plan served;
  for (const auto& [key, value] : model.plan) {
    OverrideKey matched = key;
    matched.fingerprint = isa;
    if (model.beats_llvm) served.emplace(std::move(matched), value);
  }
  *message.mutable_plan() = to_message(served);
  message.set_unit(model.unit_time);
  *message.mutable_held_out() = held_out(model);
  add_costs(model, message);
  for (const Verdict& verdict : model.verdicts) {
    v1::Proposal& proposal = *message.add_proposals();
    proposal.set_name(verdict.proposal.name);
    proposal.set_kept(verdict.kept);
    proposal.set_verdict(verdict.reason);
    proposal.set_changed(verdict.effect.changed);
    for (const double gain : verdict.effect.gains) proposal.add_speedups(std::exp(gain));
  }
  add_kernels(model, corpus, message);
  return message;
}

}  // namespace truecost
