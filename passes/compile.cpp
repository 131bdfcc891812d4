#include "passes/compile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>

#include "passes/recorded_command.h"
#include "passes/unit_log.h"

namespace truecost::passes {
namespace {

struct SteeredPass {
  llvm::StringLiteral name;
  std::string_view transform;
  std::unique_ptr<Steering> (*steer)(const Target&);
  /// The knob that switches it off, if there is one.
  std::string_view enable_knob;
};

constexpr llvm::StringLiteral kInliner = "InlinerPass";
constexpr llvm::StringLiteral kLateUnroller = "LoopUnrollPass";
constexpr std::array<SteeredPass, 8> kSteeredPasses = {{
    {"LoopVectorizePass", "loop-vectorize", steer_loop_vectorizer},
    {"SLPVectorizerPass", "slp", steer_slp, "slp.enable"},
    {"VectorCombinePass", "vector-combine", steer_vector_combine, "vector-combine.enable"},
    {"LowerMatrixIntrinsicsPass", "matrix", steer_matrix},
    {"LoopFullUnrollPass", "unroll", steer_full_unroll},
    {kLateUnroller, "unroll", steer_late_unroll},
    {"SimplifyCFGPass", "select", steer_speculation},
    {"LoopDistributePass", "loop-nest", steer_distribution},
}};

const SteeredPass* find_steered(llvm::StringRef pass) {
  const auto* found = std::ranges::find(kSteeredPasses, pass, &SteeredPass::name);
  return found == kSteeredPasses.end() ? nullptr : found;
}

/// Instrumentation is shown the IR as constant, although the pass is about to change it.
template <typename T>
T* unwrap(const llvm::Any& unit) {
  const auto* held = llvm::any_cast<const T*>(&unit);
  return held == nullptr ? nullptr : const_cast<T*>(*held);
}

llvm::Function* function_of(const llvm::Any& unit) {
  if (auto* loop = unwrap<llvm::Loop>(unit)) return loop->getHeader()->getParent();
  if (auto* cycle = unwrap<llvm::LazyCallGraph::SCC>(unit)) return &cycle->begin()->getFunction();
  return unwrap<llvm::Function>(unit);
}

void report(llvm::Module& module, llvm::Error error) {
  if (error) module.getContext().emitError("truecost: " + llvm::toString(std::move(error)));
}

void verify(llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool broken_debug_info = false;
  if (!llvm::verifyModule(module, &stream, &broken_debug_info)) return;
  // Fatal, because the code generator must not be given such a module.
  llvm::reportFatalUsageError("truecost: the IR verifier failed: " + llvm::Twine(problems));
}

}  // namespace

void Compile::open(llvm::Module& module) {
  if (unit_) return;
  if (!settings_.plan_path.empty()) {
    report(module, read_plan(settings_.plan_path).moveInto(plan_));
  }
  // ThinLTO optimizes modules on several threads, and LLVM's options belong to the process.
  static std::shared_mutex options;
  options_shared_ = std::shared_lock(options);
  unit_.emplace(plan_, module, *analyses_, !settings_.log_folder.empty(), stage_);
  if (!is_link(stage_)) {
    report(module, unit_->check_file_options());
    unrecord_our_options(module);
    // The front end has applied a profile of its own.
    if (module.getProfileSummary(/*IsCS=*/false) != nullptr) settings_.awaits_profile = false;
    return;
  }
  before_inlining_ends_ = true;
  report(module, unit_->check_earlier_steering());
  if (unit_->may_set_options()) {
    options_shared_.unlock();
    options_owned_ = std::unique_lock(options);
  }
}

void Compile::note_staleness(llvm::Module& module) {
  for (const auto& [entry, stale] : unit_->staleness()) {
    // A fingerprint comes from a file or a server, and must not name another folder.
    if (!settings_.stale_folder.empty() && llvm::all_of(entry->fingerprint, llvm::isHexDigit) &&
        !entry->fingerprint.empty()) {
      const std::string mark = settings_.stale_folder + '/' + entry->fingerprint;
      if (stale) {
        const std::ofstream created(mark);
      } else {
        std::remove(mark.c_str());
      }
    }
    if (!stale || !settings_.strict) continue;
    report(
        module,
        llvm::createStringError(llvm::formatv(
            "the plan for {0} is stale, since its code has changed; tune again, or drop its entry",
            llvm::demangle(entry->function))));
    return;
  }
}

// A profile is matched to a function by its control flow, so until then that must be LLVM's own.
bool Compile::steers() const {
  return !finished_ && unit_->is_active() && stage_ != Stage::kBeforeThinLink &&
         !settings_.awaits_profile;
}

std::optional<Target> Compile::target(llvm::Function& function) {
  open(*function.getParent());
  if (!steers() || function.isDeclaration() || function.hasOptNone() ||
      !unit_->state_of(function).is_steered()) {
    return std::nullopt;
  }
  return Target{*unit_, function, *analyses_, before_inlining_ends_};
}

// The passes before the inliner are cheap, and find the constants that callers pass.
bool Compile::preview_skips(llvm::StringRef pass, const llvm::Any& unit) {
  const llvm::Function* function = function_of(unit);
  if (!settings_.preview || !inlining_began_) return false;
  // Inlining code that was not simplified could grow a caller without bound.
  if (const auto* cycle = unwrap<llvm::LazyCallGraph::SCC>(unit)) {
    return pass == kInliner && llvm::none_of(*cycle, [this](const llvm::LazyCallGraph::Node& node) {
             return unit_->state_of(node.getFunction()).is_steered();
           });
  }
  if (function == nullptr) return false;
  const FunctionState& state = unit_->state_of(*function);
  return !(before_inlining_ends_ ? state.is_steered() : state.watched);
}

bool Compile::should_run(llvm::StringRef pass, const llvm::Any& unit) {
  if (preview_skips(pass, unit)) return false;
  const SteeredPass* steered = find_steered(pass);
  if (steered == nullptr || steered->enable_knob.empty()) return true;
  const std::optional<Target> subject = target(*function_of(unit));
  return !subject || !switched_off(*subject, steered->enable_knob);
}

void Compile::before_pass(llvm::StringRef pass, const llvm::Any& unit) {
  if (auto* module = unwrap<llvm::Module>(unit)) open(*module);
  llvm::Function* function = function_of(unit);
  if (function == nullptr || steering_) return;

  if (pass == kInliner) {
    open(*function->getParent());
    inlining_began_ = true;
    if (!steers()) return;
    // Callees come first, so this gives every callee its overlay before a caller asks it.
    for (const llvm::LazyCallGraph::Node& node : *unwrap<llvm::LazyCallGraph::SCC>(unit)) {
      install_overlay(overlays_, node.getFunction(), *analyses_);
    }
    begin_steering(pass, *function, steer_inliner({*unit_, *function, *analyses_, true}));
    return;
  }

  const SteeredPass* steered = find_steered(pass);
  const std::optional<Target> subject = steered == nullptr ? std::nullopt : target(*function);
  if (!subject) return;
  // Late enough to know which selects stay scalar, and early enough for copies to inherit it.
  const FunctionState& state = unit_->state_of(*function);
  if (pass == kLateUnroller && state.may_steer("select")) choose_select_forms(*subject);
  if (state.may_steer(steered->transform)) {
    begin_steering(pass, *function, steered->steer(*subject));
  }
}

void Compile::begin_steering(llvm::StringRef pass, llvm::Function& function,
                             std::unique_ptr<Steering> steering) {
  if (!steering) return;
  install_overlay(overlays_, function, *analyses_);
  steered_pass_ = pass;
  steering_ = std::move(steering);
  overlays_->steering = steering_.get();
  if (steering_->wants_remarks()) tap_.emplace(function.getContext(), *steering_);
}

void Compile::after_pass(llvm::StringRef pass) {
  if (settings_.awaits_profile && pass.starts_with("PGOInstrumentation") && !pass.ends_with("Var"))
    settings_.awaits_profile = false;
  if (!steering_ || pass != steered_pass_) return;
  tap_.reset();
  overlays_->steering = nullptr;
  steering_->finish();
  steering_.reset();
}

void Compile::start(llvm::Module& module) {
  if (settings_.keep_ir && !settings_.preview && !settings_.log_folder.empty()) {
    report(module, write_ir(module, settings_.log_folder));
  }
  open(module);
  before_inlining_ends_ = true;
}

void Compile::end_inlining(llvm::Module& module) {
  before_inlining_ends_ = settings_.awaits_profile = false;
  for (llvm::Function& function : module) {
    if (const std::optional<Target> subject = target(function)) choose_register_width(*subject);
  }
}

bool Compile::before_vectorizer(llvm::Function& function, PipelineRunner run) {
  // Full LTO's pipeline has no other point after its inliner.
  before_inlining_ends_ = false;
  const std::optional<Target> subject = target(function);
  return subject && unit_->state_of(function).may_steer("loop-nest") &&
         transform_nests(*subject, run);
}

void Compile::finish(llvm::Module& module) {
  open(module);
  if (finished_) return;
  for (llvm::Function& function : module) {
    const std::optional<Target> subject = target(function);
    if (!subject) continue;
    choose_layout(*subject);
    if (!unit_->state_of(function).watched) continue;
    offer_register_width(*subject);
    offer_inlining(*subject);
    offer_leaving_model(*subject);
  }
  finished_ = true;
  note_staleness(module);
  if (stage_ != Stage::kOnly && !is_link(stage_) && unit_->is_active()) unit_->hand_over(module);
  if (settings_.verify) verify(module);
  if (settings_.shift) shift_code(module);
  if (!settings_.log_folder.empty()) {
    report(module,
           write_log(*unit_, module, settings_.log_folder, settings_.prices ? analyses_ : nullptr));
  }
  for (const std::string& stamp : {unit_->stamp(), unit_->model_stamp()}) {
    if (stamp.empty()) continue;
    llvm::LLVMContext& context = module.getContext();
    module.getOrInsertNamedMetadata("llvm.ident")
        ->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, stamp)));
  }
}

}  // namespace truecost::passes
