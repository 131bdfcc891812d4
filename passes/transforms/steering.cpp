#include "passes/transforms/steering.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "passes/analysis/features.h"
#include "passes/compat/availability.h"
#include "passes/compat/renamed.h"

namespace truecost::passes {
namespace {

constexpr std::size_t kShapeDigits = 6;

bool user_decided(const Knob& knob) {
  const auto is_given = [](StringRef option) { return user_gave(option.split('=').first); };
  return llvm::any_of(knob.yields_to, is_given) || llvm::any_of(knob.options, is_given);
}

bool selects(const CostMatch& match, std::string_view transform, const CostQuery& query,
             const std::string& type) {
  if (!covers(match.transform, transform) || (!match.op.empty() && match.op != query.op))
    return false;
  if (match.type == "mask") return query.type->isVectorTy() && query.type->isIntOrIntVectorTy(1);
  return match.type.empty() || match.type == (query.type->isVectorTy() ? "vector" : "scalar") ||
         match.type == type;
}

}  // namespace

ArrayRef<KnobId> knobs_of_pass(StringRef pass) {
  static const llvm::StringMap<std::vector<KnobId>> by_pass = [] {
    llvm::StringMap<std::vector<KnobId>> all;
    for (const KnobId knob : knobs()) {
      if (!knob->pass.empty() && !knob->is_in_codegen()) all[knob->pass].push_back(knob);
    }
    return all;
  }();
  const auto found = by_pass.find(pass);
  return found == by_pass.end() ? ArrayRef<KnobId>() : ArrayRef(found->second);
}

std::optional<int> planned_value(FunctionState& function, KnobId knob, const CodeArea& area) {
  for (const Override* entry : function.overrides) {
    if (entry->knob == knob && (entry->site.empty() || entry->site == area.site) &&
        function.meets(*entry, area.features) && !user_decided(entry->knob) &&
        function.may_apply(*entry, area.hazards)) {
      return entry->value;
    }
  }
  return std::nullopt;
}

std::optional<Option> make_option(const FunctionState& function, const CodeArea& area,
                                  OptionDraft draft) {
  const Knob& knob = draft.knob;
  if (user_decided(knob)) return std::nullopt;
  const bool withheld = area.hazards.forbid(knob);
  std::erase_if(draft.flipping_values, [&](int value) {
    return value < knob.min || value > knob.max || value == draft.current ||
           (knob.power_of_two && !llvm::isPowerOf2_32(value));
  });
  return Option{.key = {.unit = function.unit,
                        .function = function.name,
                        .fingerprint = function.fingerprint,
                        .site = knob.scope == Scope::kSite ? area.site : "",
                        .knob = knob,
                        .match = std::move(draft.match),
                        .fp_as_flags_allow = area.hazards.need_consent(knob)},
                .current = draft.current,
                // What is withheld is reported as time left untuned, however promising it was.
                .weight = withheld ? area.weight : area.weight * draft.relevance,
                .relevance = draft.relevance,
                .flipping_values = std::move(draft.flipping_values),
                .withheld = withheld};
}

Steering::Steering(const PassContext& context)
    : plan_(context.plan),
      function_(context.function),
      analyses_(*context.host.analyses),
      state_(plan_.state_of(function_)),
      transform_(context.transform),
      before_inlining_ends_(context.before_inlining_ends),
      whole_{.hazards = before_inlining_ends_ ? state_.early : state_.late.value_or(state_.early)} {
  for (const KnobId knob : knobs_of_pass(context.pass)) {
    const int wanted = value(knob, whole_).value_or(knob->llvm_value());
    if (wanted == knob->llvm_value()) continue;
    for (const auto& [name, word] : option_settings(knob, wanted)) options_.set(name, word);
  }
}

bool Steering::skips(StringRef pass) {
  return llvm::any_of(knobs_of_pass(pass), [this](KnobId knob) {
    return knob->options.size() == 0 && value(knob, whole_) == 0;
  });
}

bool Steering::switches_off(KnobId knob) {
  if (before_inlining_ends_ || value(knob, whole()) != 0) return false;
  decide({.summary = "switched off"});
  offer(whole(), {.knob = knob, .current = 0, .relevance = 0.1});
  return true;
}

const LoopWeights& Steering::weights() {
  if (!weights_) weights_.emplace(function_, state_.observed);
  return *weights_;
}

std::string Steering::name_site(StringRef kind, Hash shape) {
  const int count =
      ++(before_inlining_ends_ ? state_.shapes_met : shapes_met_)[{kind.str(), shape}];
  return kind.str() + ':' + to_hex(shape).substr(0, kShapeDigits) +
         (count > 1 ? '.' + std::to_string(count) : "");
}

CodeArea Steering::area_of(const Loop& loop, StringRef kind) {
  CodeArea area{.site = name_site(kind, shape_hash(loop)), .hazards = whole_.hazards};
  area.hazards.strict = carries_strict_arithmetic(loop);
  if (state_.needs_features()) describe(area, features_of(loop, cost_tables()));
  if (!state_.observed) return area;
  area.weight = weights().share(loop);
  const llvm::DebugLoc start = loop.getStartLoc();
  note_start(area.site, start);
  for (const Instruction* instruction : instructions_in(loop))
    note_lines(area.site, *instruction, start);
  return area;
}

const llvm::TargetTransformInfo& Steering::cost_tables() const {
  return analyses_.getResult<llvm::TargetIRAnalysis>(function_);
}

void Steering::describe(CodeArea& area, const Features& features) {
  area.features = features;
  if (state_.observed) state_.sites[area.site].features = features;
}

void Steering::note_start(const std::string& site, const llvm::DebugLoc& place) {
  if (!place || place.getLine() == 0) return;
  state_.sites[site].start = {llvm::sys::path::filename(place->getFilename()).str(),
                              place.getLine()};
}

void Steering::note_lines(const std::string& site, const Instruction& instruction,
                          const llvm::DebugLoc& anchor) {
  std::set<SourceLine>& lines = state_.sites[site].lines;
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  while (anchor && location != nullptr && location->getInlinedAt() != anchor.getInlinedAt()) {
    location = location->getInlinedAt();
  }
  if (location == nullptr || location->getLine() == 0) return;
  lines.emplace(llvm::sys::path::filename(location->getFilename()), location->getLine());
}

std::optional<int> Steering::value(KnobId knob, const CodeArea& area) const {
  return planned_value(state_, knob, area);
}

void Steering::apply_option(KnobId knob, const CodeArea& area) {
  if (const std::optional<int> wanted = value(knob, area)) {
    options_.set(knob->llvm_option, std::to_string(*wanted));
  }
}

llvm::InstructionCost CostSteering::cost(const CostQuery& query, llvm::InstructionCost cost) {
  if (!cost.isValid()) return cost;
  if (state_.observed && query.type->isVectorTy()) {
    std::int64_t& highest = asked_[query.knob][{query.op.str(), short_name(*query.type)}];
    highest = std::max(highest, value_of(cost));
  }
  const auto [known, is_new] =
      percentages_.try_emplace({query.knob->name.data(), query.op.data(), query.type}, 0);
  if (is_new) known->second = percentage_for(query);
  return (cost * known->second + 50) / 100;
}

int CostSteering::percentage_for(const CostQuery& query) {
  const std::string type = short_name(*query.type);
  for (const Override* entry : state_.overrides) {
    if (entry->knob == query.knob && selects(entry->match, transform_, query, type) &&
        state_.meets(*entry) && state_.may_apply(*entry, whole().hazards)) {
      return entry->value;
    }
  }
  return 100;
}

void Steering::offer(const CodeArea& area, OptionDraft draft) {
  if (!state_.observed || !is_available(draft.knob, *function_.getParent())) return;
  const bool travels = before_inlining_ends_ && !draft.for_own_copy;
  if (std::optional<Option> option = make_option(state_, area, std::move(draft))) {
    option->before_inlining = travels;
    state_.options.push_back(std::move(*option));
  }
}

void Steering::offer_option(KnobId knob, const CodeArea& area, double relevance,
                            std::vector<int> flipping_values) {
  const std::string_view name = knob->llvm_option;
  if (user_gave(name) && !options_.holds(name)) return;
  offer(area, {.knob = knob,
               .current = llvm_option_value(name),
               .relevance = relevance,
               .flipping_values = std::move(flipping_values)});
}

void Steering::offer_beside_llvms(KnobId knob, const CodeArea& area, double relevance) {
  offer(area, {.knob = knob,
               .current = value(knob, area).value_or(knob->llvm_value()),
               .relevance = relevance});
}

void CostSteering::offer_cost(KnobId knob, const CodeArea& area, double relevance,
                              std::vector<int> flipping_values) {
  if (llvm::none_of(asked_[knob], [](const auto& query) { return query.second > 0; })) return;
  offer(area, {.knob = knob,
               .current = 100,
               .relevance = relevance,
               .flipping_values = std::move(flipping_values),
               .match = {.transform = std::string(transform_), .type = "vector"}});
}

void Steering::decide(Decision decision) {
  if (!state_.watched) return;
  if (decision.transform.empty()) decision.transform = transform_;
  state_.decisions.push_back(std::move(decision));
}

}  // namespace truecost::passes
