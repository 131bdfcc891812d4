#include "daemon/calibrate/model_record.h"

#include <cmath>
#include <set>

namespace truecost {
namespace {

constexpr std::array kRoleNames = {"fit", "check", "test"};

OperationCost cost_of(const CalibratedModel& model, const Operation& operation, double llvm_cost) {
  OperationCost cost{.operation = operation, .llvm_cost = llvm_cost};
  if (!operation.is_vector()) return cost;
  for (const auto& [transform, fit] : model.fits) {
    FittedCost& fitted = cost.transforms.emplace_back();
    const auto use = fit.uses().find(operation);
    fitted.transform = transform;
    fitted.samples = use == fit.uses().end() ? 0 : use->second.samples;
    fitted.fitted_percent = std::round(100 * fit.factor(operation));
    fitted.served_percent =
        model.beats_llvm ? percentage_in(model.plan, transform, operation) : 100;
  }
  return cost;
}

void add_costs(const CalibratedModel& model, Model& record) {
  std::set<Operation> listed;
  for (const OperationTime& timed : model.operations) {
    OperationCost& cost =
        record.costs.emplace_back(cost_of(model, timed.operation, total_cost(timed.prices)));
    cost.form = timed.form;
    cost.measured = timed.time;
    cost.measured_cost = timed.time / model.unit_time;
    listed.insert(timed.operation);
  }
  for (const auto& [transform, fit] : model.fits) {
    for (const auto& [operation, use] : fit.uses()) {
      if (!listed.insert(operation).second) continue;
      record.costs.push_back(cost_of(model, operation, use.llvm_cost));
    }
  }
}

HeldOut held_out(const CalibratedModel& model) {
  const Interval interval =
      model.gain.count < 2 ? Interval() : model.gain.interval(kModelConfidence);
  return {.kernels = static_cast<unsigned>(model.gain.count),
          .speedup = std::exp(model.gain.mean),
          .low = std::exp(interval.low),
          .high = std::exp(interval.high),
          .llvm = model.llvm_errors,
          .model = model.model_errors};
}

void add_kernels(const CalibratedModel& model, const std::vector<Kernel>& corpus, Model& record) {
  for (const auto& [index, seen] : model.with_model) {
    const Kernel& kernel = corpus[index];
    KernelOutcome& outcome = record.kernels.emplace_back();
    outcome.name = kernel.name;
    outcome.family = std::string(kernel.family);
    outcome.transform = std::string(kernel.transform);
    outcome.role = kRoleNames.at(static_cast<std::size_t>(kernel.role));
    outcome.llvm_decision = model.with_llvm.at(index).decision;
    outcome.model_decision = seen.decision;
    outcome.speedup = std::exp(mean(seen.gains));
    const auto widths = model.width_gains.find(index);
    if (widths == model.width_gains.end()) continue;
    for (const auto& [width, gain] : widths->second) {
      outcome.speedup_by_width[width] = std::exp(gain);
    }
    const Observation& own = model.with_llvm.at(index);
    outcome.llvm_width = own.width;
    for (const auto& [width, cost] : model.width_costs.at(index)) {
      if (cost > 0 && !own.prices.empty())
        outcome.predicted_by_width[width] = total_cost(own.prices) / cost;
    }
  }
}

}  // namespace

Model record_of(const CalibratedModel& model, const std::vector<Kernel>& corpus,
                const std::string& isa) {
  Model record;
  record.isa = isa;
  record.accepted = model.beats_llvm;
  record.verdict = model.verdict;
  Plan served;
  for (const auto& [key, value] : model.plan) {
    OverrideKey matched = key;
    matched.fingerprint = isa;
    if (model.beats_llvm) served.emplace(std::move(matched), value);
  }
  record.plan = served;
  record.unit = model.unit_time;
  record.held_out = held_out(model);
  add_costs(model, record);
  for (const Verdict& verdict : model.verdicts) {
    ProposalOutcome& proposal = record.proposals.emplace_back();
    proposal.name = verdict.proposal.name;
    proposal.kept = verdict.kept;
    proposal.verdict = verdict.reason;
    proposal.changed = verdict.effect.changed;
    for (const double gain : verdict.effect.gains) proposal.speedups.push_back(std::exp(gain));
  }
  add_kernels(model, corpus, record);
  return record;
}

}  // namespace truecost
