#include "passes/compile.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <array>

#include "models/plan/stack_frames.h"
#include "passes/ir_unit.h"
#include "passes/plan_marks.h"
#include "passes/recorded_command.h"
#include "passes/safety/twins.h"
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

void Compile::enter(Stage stage, llvm::OptimizationLevel level) {
  if (host_.rehearsing) return;
  stage_ = stage;
  host_.pipeline = [builder = host_.builder, stage, level] {
    if (stage == Stage::kThinLink) return builder->buildThinLTODefaultPipeline(level, nullptr);
    if (stage == Stage::kFullLink) return builder->buildLTODefaultPipeline(level, nullptr);
    return builder->buildPerModuleDefaultPipeline(level);
  };
}

void Compile::open(llvm::Module& module) {
  if (unit_) return;
  if (!settings_.plan_path.empty()) {
    report(module, read_plan(settings_.plan_path).moveInto(plan_));
  }
  // ThinLTO optimizes modules on several threads, and LLVM's options belong to the process.
  static std::shared_mutex options;
  options_shared_ = std::shared_lock(options);
  const bool fuses_freely =
      host_.machine != nullptr && host_.machine->Options.AllowFPOpFusion == llvm::FPOpFusion::Fast;
  unit_.emplace(plan_, module, *host_.analyses, !settings_.log_folder.empty(), stage_,
                fuses_freely);
  if (!is_link(stage_)) {
    if (unit_->is_active()) report(module, unit_->check_file_options());
    unrecord_our_options(module);
    // The front end has applied a profile of its own.
    if (module.getProfileSummary(/*IsCS=*/false) != nullptr) settings_.awaits_profile = false;
    // Otherwise that waits for the start of the pipeline proper.
    if (!host_.pipeline) guard(module);
    return;
  }
  before_inlining_ends_ = true;
  guard(module);
  if (unit_->may_set_options()) {
    options_shared_.unlock();
    options_owned_ = std::unique_lock(options);
  }
}

void Compile::guard(llvm::Module& module) {
  if (unit_->is_active() && !guard_) {
    guard_.emplace(*unit_, module, host_, overlays_, settings_.certificates, !settings_.prices);
  }
}

void Compile::refuse_stale_plan(llvm::Module& module) {
  const auto stale =
      llvm::find_if(unit_->staleness(), [](const auto& each) { return each.second; });
  if (stale == unit_->staleness().end()) return;
  report(module,
         llvm::createStringError(llvm::formatv(
             "the plan for {0} is stale, since its code has changed; tune again, or drop its entry",
             llvm::demangle(stale->first->function))));
}

// A profile is matched to a function by its control flow, so until then that must be LLVM's own.
bool Compile::steers() const {
  const bool waits_for_link = stage_ == Stage::kBeforeThinLink ||
                              (stage_ == Stage::kBeforeFullLink && before_inlining_ends_);
  return !finished_ && guard_ && !waits_for_link && !settings_.awaits_profile;
}

std::optional<Target> Compile::target(llvm::Function& function) {
  open(*function.getParent());
  if (!steers() || function.isDeclaration() || function.hasOptNone() || is_twin(function) ||
      !unit_->state_of(function).is_steered()) {
    return std::nullopt;
  }
  return Target{*unit_, function, *host_.analyses, before_inlining_ends_};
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
  if (function == nullptr || is_twin(*function)) return false;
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

void Compile::settle(llvm::Function& function) {
  const std::optional<Target> subject = target(function);
  if (!subject || std::exchange(unit_->state_of(function).settled, true)) return;
  guard_->settle(function);
  // The link of full LTO finds the choice made.
  if (stage_ != Stage::kFullLink) choose_register_width(*subject);
}

void Compile::before_pass(llvm::StringRef pass, const llvm::Any& unit) {
  if (auto* module = unwrap<llvm::Module>(unit)) open(*module);
  llvm::Function* function = function_of(unit);
  if (function != nullptr && !before_inlining_ends_) settle(*function);
  if (guard_) guard_->before_pass(pass, unit);
  if (function == nullptr || steering_) return;

  if (pass == kInliner) {
    inlining_began_ = true;
    if (!steers()) return;
    // Callees come first, so this gives every callee its overlay before a caller asks it.
    for (const llvm::LazyCallGraph::Node& node : *unwrap<llvm::LazyCallGraph::SCC>(unit)) {
      install_overlay(overlays_, node.getFunction(), *host_.analyses);
    }
    begin_steering(
        pass, *function,
        steer_inliner({*unit_, *function, *host_.analyses, true}, guard_->checks_inlining()));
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
  install_overlay(overlays_, function, *host_.analyses);
  steered_pass_ = pass;
  steering_ = std::move(steering);
  overlays_->steering = steering_.get();
  if (steering_->wants_remarks()) tap_.emplace(function.getContext(), *steering_);
}

void Compile::after_pass(llvm::StringRef pass) {
  if (settings_.awaits_profile && pass.starts_with("PGOInstrumentation") && !pass.ends_with("Var"))
    settings_.awaits_profile = false;
  if (guard_) guard_->after_pass(pass);
  if (!steering_ || pass != steered_pass_) return;
  tap_.reset();
  overlays_->steering = nullptr;
  steering_->finish();
  steering_.reset();
}

bool Compile::start(llvm::Module& module) {
  if (settings_.keep_ir && !settings_.preview && !settings_.log_folder.empty()) {
    report(module, write_ir(module, settings_.log_folder));
  }
  open(module);
  guard(module);
  before_inlining_ends_ = true;
  return false;
}

bool Compile::end_inlining(llvm::Module& module) {
  before_inlining_ends_ = settings_.awaits_profile = false;
  for (llvm::Function& function : module) {
    if (target(function) && (!settings_.preview || unit_->state_of(function).watched)) {
      guard_->prepare(function);
    }
  }
  return false;
}

bool Compile::before_vectorizer(llvm::Function& function, PipelineRunner run) {
  // Full LTO's pipeline has no other point after its inliner.
  before_inlining_ends_ = false;
  settle(function);
  const std::optional<Target> subject = target(function);
  return subject && unit_->state_of(function).may_steer("loop-nest") &&
         transform_nests(*subject, run);
}

void Compile::log(llvm::Module& module) {
  llvm::Expected<std::string> file =
      write_log(*unit_, module, settings_.log_folder, settings_.prices ? host_.analyses : nullptr);
  if (!file) {
    report(module, file.takeError());
  } else if (settings_.frames && host_.machine != nullptr) {
    host_.machine->Options.StackUsageOutput = *file + std::string(kFramesSuffix);
    report(module, write_recursive_functions(module, *file + std::string(kRecursionSuffix)));
  }
}

bool Compile::finish(llvm::Module& module) {
  open(module);
  if (finished_) return false;
  // A preview leaves most functions unoptimized, and is never run.
  const bool undone = guard_ && !settings_.preview && !guard_->held(module);
  if (undone) guard_->make_bare(module);
  for (llvm::Function& function : module) {
    const std::optional<Target> subject = target(function);
    if (!subject) continue;
    if (!is_before_link(stage_)) choose_layout(*subject);
    if (!unit_->state_of(function).watched) continue;
    offer_register_width(*subject);
    offer_inlining(*subject);
    offer_leaving_model(*subject);
  }
  finished_ = true;
  if (guard_) guard_->remove_twins();
  if (!settings_.stale_folder.empty()) write_marks(*unit_, settings_.stale_folder);
  if (settings_.strict) refuse_stale_plan(module);
  if (is_before_link(stage_) && unit_->is_active()) unit_->hand_over(module);
  if (settings_.shift) shift_code(module);
  if (!settings_.log_folder.empty()) log(module);
  if (guard_) guard_->secure(module);
  if (settings_.verify) verify(module);
  for (const std::string& stamp : {unit_->stamp(), unit_->model_stamp()}) {
    if (stamp.empty()) continue;
    llvm::LLVMContext& context = module.getContext();
    module.getOrInsertNamedMetadata("llvm.ident")
        ->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, stamp)));
  }
  return undone;
}

}  // namespace truecost::passes
