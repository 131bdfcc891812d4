#include "passes/steering.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "models/plan/knobs.h"

namespace truecost::passes {
namespace {

// LLVM's estimate gives a remainder loop as many iterations as the vector loop before it.
constexpr double kRemainderDiscount = 0.02;
constexpr std::size_t kSiteDigits = 6;

bool user_decided(const Knob& knob) {
  return llvm::any_of(knob.yields_to, [](std::string_view name) { return user_gave(name); });
}

bool selects(const CostMatch& match, std::string_view transform, const CostQuery& query,
             const std::string& type) {
  const bool asker = match.transform.empty() || match.transform == transform ||
                     (match.transform == "early-exit" && transform == "loop-vectorize");
  if (!asker || (!match.op.empty() && match.op != query.op)) return false;
  if (match.type == "mask") return query.type->isVectorTy() && query.type->isIntOrIntVectorTy(1);
  return match.type.empty() || match.type == (query.type->isVectorTy() ? "vector" : "scalar") ||
         match.type == type;
}

/// A main vector loop counts from zero, and a remainder from where that one stopped.
bool is_remainder(const llvm::Loop& loop) {
  const auto counts_from_zero = [](const llvm::PHINode& phi) {
    return phi.getType()->isIntegerTy() && llvm::any_of(phi.incoming_values(), [](const auto& use) {
             return llvm::PatternMatch::match(use.get(), llvm::PatternMatch::m_Zero());
           });
  };
  return has_loop_hint(loop, "llvm.loop.isvectorized") &&
         (!has_vector_code(loop) || llvm::none_of(loop.getHeader()->phis(), counts_from_zero));
}

llvm::StringRef hint_name(const llvm::MDOperand& hint) {
  const auto* node = llvm::dyn_cast_or_null<llvm::MDTuple>(hint.get());
  if (node == nullptr || node->getNumOperands() == 0) return "";
  const auto* name = llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(0).get());
  return name == nullptr ? "" : name->getString();
}

}  // namespace

llvm::StringRef remark_text(const Remark& remark, llvm::StringRef key) {
  for (const Remark::Argument& argument : remark.getArgs()) {
    if (argument.Key == key) return argument.Val;
  }
  return "";
}

std::optional<int> remark_number(const Remark& remark, llvm::StringRef key) {
  int number = 0;
  if (remark_text(remark, key).getAsInteger(10, number)) return std::nullopt;
  return number;
}

const llvm::BasicBlock* remark_block(const Remark& remark) {
  const auto* in_ir = llvm::dyn_cast<llvm::DiagnosticInfoIROptimization>(&remark);
  return in_ir == nullptr ? nullptr : in_ir->getCodeRegion();
}

bool has_vector_code(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      return (store == nullptr ? &instruction : store->getValueOperand())->getType()->isVectorTy();
    });
  });
}

bool has_loop_hint(const llvm::Loop& loop, llvm::StringRef prefix) {
  const llvm::MDNode* hints = loop.getLoopID();
  return hints != nullptr && llvm::any_of(hints->operands(), [&](const llvm::MDOperand& hint) {
           return hint_name(hint).starts_with(prefix);
         });
}

void add_loop_hint(llvm::Loop& loop, llvm::StringRef name, llvm::Constant* value) {
  llvm::LLVMContext& context = loop.getHeader()->getContext();
  llvm::MDNode* hint = llvm::MDNode::get(
      context, {llvm::MDString::get(context, name), llvm::ConstantAsMetadata::get(value)});
  loop.setLoopID(llvm::makePostTransformationMetadata(context, loop.getLoopID(), {name}, {hint}));
}

void remove_loop_hint(llvm::Loop& loop, llvm::StringRef name) {
  if (!has_loop_hint(loop, name)) return;
  loop.setLoopID(llvm::makePostTransformationMetadata(loop.getHeader()->getContext(),
                                                      loop.getLoopID(), {name}, {}));
}

Survey::Survey(llvm::Function& function, bool weigh) : dominators_(function), loops_(dominators_) {
  if (!weigh) return;
  const llvm::BranchProbabilityInfo branches(function, loops_, nullptr, &dominators_);
  const llvm::BlockFrequencyInfo frequencies(function, branches, loops_);
  llvm::DenseSet<const llvm::Loop*> remainders;
  for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) {
    if (is_remainder(*loop)) remainders.insert(loop);
  }
  double total = 0;
  for (const llvm::BasicBlock& block : function) {
    double work = static_cast<double>(frequencies.getBlockFreq(&block).getFrequency()) *
                  static_cast<double>(block.size());
    if (remainders.contains(loops_.getLoopFor(&block))) work *= kRemainderDiscount;
    shares_[&block] = work;
    total += work;
  }
  for (auto& [block, share] : shares_) share /= total;
}

double Survey::share(const llvm::Loop& loop) const {
  double sum = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) sum += share(*block);
  return sum;
}

double Survey::share_around(const llvm::BasicBlock& block) const {
  const llvm::Loop* loop = loops_.getLoopFor(&block);
  return loop == nullptr ? share(block) : share(*loop);
}

std::optional<int> planned_value(FunctionState& function, std::string_view knob,
                                 const Place& place) {
  for (const Override* entry : function.overrides) {
    if (entry->knob->name == knob && (entry->site.empty() || entry->site == place.site) &&
        !user_decided(*entry->knob) && function.may_apply(*entry, place.hazards)) {
      return entry->value;
    }
  }
  return std::nullopt;
}

std::optional<Option> make_option(const FunctionState& function, const Place& place, Offer offer) {
  const Knob& knob = *find_knob(offer.knob);
  if (user_decided(knob)) return std::nullopt;
  const bool withheld = place.hazards.forbid(knob, /*fp_as_flags_allow=*/false);
  std::erase_if(offer.flipping_values, [&](int value) {
    return value < knob.min || value > knob.max || value == offer.current ||
           (knob.power_of_two && !llvm::isPowerOf2_32(value));
  });
  return Option{.lever = {.unit = function.unit,
                          .function = function.name,
                          .fingerprint = function.fingerprint,
                          .site = knob.scope == Scope::kSite ? place.site : "",
                          .knob = &knob,
                          .match = std::move(offer.match),
                          .fp_as_flags_allow = withheld && !place.hazards.forbid(knob, true)},
                .current = offer.current,
                // What is withheld is reported as time left untuned, however promising it was.
                .weight = withheld ? place.weight : place.weight * offer.relevance,
                .relevance = offer.relevance,
                .flipping_values = std::move(offer.flipping_values),
                .withheld = withheld};
}

Steering::Steering(const Target& target, std::string_view transform)
    : target_(target),
      state_(target.unit.state_of(target.function)),
      transform_(transform),
      whole_{.hazards =
                 target.before_inlining_ends ? state_.early : state_.late.value_or(state_.early)} {}

const Survey& Steering::survey() {
  if (!survey_) survey_.emplace(target_.function, state_.observed);
  return *survey_;
}

Hazards Steering::hazards_of(const llvm::Loop& loop) const {
  Hazards hazards = whole_.hazards;
  hazards.strict = carries_strict_arithmetic(loop);
  return hazards;
}

std::string Steering::name_site(llvm::StringRef kind, Hash shape) {
  const int count = ++(target_.before_inlining_ends ? state_.shapes_met : shapes_met_)[shape];
  return kind.str() + ':' + to_hex(shape).substr(0, kSiteDigits) +
         (count > 1 ? '.' + std::to_string(count) : "");
}

Place Steering::place_of(const llvm::Loop& loop, llvm::StringRef kind) {
  Place place{.site = name_site(kind, shape_hash(loop)), .hazards = hazards_of(loop)};
  if (!state_.observed) return place;
  place.weight = survey().share(loop);
  const llvm::DebugLoc start = loop.getStartLoc();
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) note_lines(place.site, instruction, start);
  }
  return place;
}

void Steering::note_lines(const std::string& site, const llvm::Instruction& instruction,
                          const llvm::DebugLoc& anchor) {
  SourceLines& lines = state_.sites[site];
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  while (anchor && location != nullptr && location->getInlinedAt() != anchor.getInlinedAt()) {
    location = location->getInlinedAt();
  }
  if (location == nullptr || location->getLine() == 0) return;
  lines.emplace(llvm::sys::path::filename(location->getFilename()), location->getLine());
}

std::optional<int> Steering::value(std::string_view knob, const Place& place) const {
  return planned_value(state_, knob, place);
}

void Steering::apply_option(std::string_view knob) {
  if (!state_.sets(knob)) return;
  if (const std::optional<int> wanted = value(knob, whole())) {
    options_.set(find_knob(knob)->llvm_option, std::to_string(*wanted));
  }
}

llvm::InstructionCost Steering::scaled(const CostQuery& query, llvm::InstructionCost cost) {
  if (!cost.isValid()) return cost;
  if (state_.observed && query.type->isVectorTy()) {
    std::int64_t& highest = asked_[query.knob][{query.op.str(), short_name(*query.type)}];
    highest = std::max(highest, cost.getValue());
  }
  const auto [known, is_new] =
      percentages_.try_emplace({query.knob.data(), query.op.data(), query.type}, 0);
  if (is_new) known->second = percentage_for(query);
  return (cost * known->second + 50) / 100;
}

int Steering::percentage_for(const CostQuery& query) {
  const std::string type = short_name(*query.type);
  for (const Override* entry : state_.overrides) {
    if (entry->knob->name == query.knob && selects(entry->match, transform_, query, type) &&
        state_.may_apply(*entry, whole().hazards)) {
      return entry->value;
    }
  }
  return 100;
}

void Steering::offer(const Place& place, Offer offer) {
  if (!state_.observed) return;
  if (std::optional<Option> option = make_option(state_, place, std::move(offer))) {
    option->before_inlining = target_.before_inlining_ends;
    state_.options.push_back(std::move(*option));
  }
}

void Steering::offer_option(std::string_view knob, const Place& place, double relevance,
                            std::vector<int> flipping_values) {
  const std::string_view name = find_knob(knob)->llvm_option;
  if (find_llvm_option(name) == nullptr || (user_gave(name) && !options_.holds(name))) return;
  offer(place, {.knob = knob,
                .current = llvm_option_value(name),
                .relevance = relevance,
                .flipping_values = std::move(flipping_values)});
}

void Steering::offer_cost(std::string_view knob, const Place& place, double relevance,
                          std::vector<int> flipping_values) {
  if (llvm::none_of(asked(knob), [](const auto& query) { return query.second > 0; })) return;
  offer(place, {.knob = knob,
                .current = 100,
                .relevance = relevance,
                .flipping_values = std::move(flipping_values),
                .match = {.transform = std::string(transform_), .type = "vector"}});
}

void offer_leaving_model(const Target& target) {
  FunctionState& state = target.unit.state_of(target.function);
  if (!state.has_model) return;
  const int current = planned_value(state, knob::kModelEnable.name, {}).value_or(1);
  state.options.push_back(
      make_option(state, {}, {.knob = knob::kModelEnable.name, .current = current}).value());
}

void Steering::decide(Decision decision) {
  if (!state_.watched) return;
  if (decision.transform.empty()) decision.transform = transform_;
  state_.decisions.push_back(std::move(decision));
}

}  // namespace truecost::passes
