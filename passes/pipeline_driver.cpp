#include "passes/pipeline_driver.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/TargetMachine.h>

#include "models/plan/milestones.h"
#include "models/plan/stack_frames.h"
#include "passes/analysis/features.h"
#include "passes/compat/instrumentation.h"
#include "passes/compat/recorded_command.h"
#include "passes/log/compile_log.h"
#include "passes/log/plan_use.h"
#include "passes/log/side_files.h"
#include "passes/patch/fork_server.h"
#include "passes/patch/object_file.h"
#include "passes/safety/twins.h"
#include "passes/transforms/code_shift.h"
#include "passes/transforms/function_order.h"
#include "passes/transforms/milestones.h"

namespace truecost::passes {
namespace {

const RegistryEntry* find_steered(StringRef pass) {
  const auto* found = llvm::find_if(kRegistry, [&](const RegistryEntry& entry) {
    return entry.action == Action::kSteer && entry.when == pass;
  });
  static const RegistryEntry named = {.make = kNamedPass, .action = Action::kSteer, .when = ""};
  if (found != std::end(kRegistry)) return found;
  return knobs_of_pass(pass).empty() ? nullptr : &named;
}

void add_stamp(Module& module, StringRef stamp) {
  llvm::LLVMContext& context = module.getContext();
  module.getOrInsertNamedMetadata("llvm.ident")
      ->addOperand(llvm::MDNode::get(context, llvm::MDString::get(context, stamp)));
}

void verify(Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool broken_debug_info = false;
  if (!llvm::verifyModule(module, &stream, &broken_debug_info)) return;
  // Fatal, because the code generator must not be given such a module.
  llvm::report_fatal_error("truecost: the IR verifier failed: " + llvm::Twine(problems),
                           /*gen_crash_diag=*/false);
}

}  // namespace

void PipelineDriver::enter(Stage stage, llvm::OptimizationLevel level) {
  if (host_.rehearsing) return;
  stage_ = stage;
  host_.pipeline = [builder = host_.builder, stage, level] {
    if (stage == Stage::kThinLink) return builder->buildThinLTODefaultPipeline(level, nullptr);
    if (stage == Stage::kFullLink) return builder->buildLTODefaultPipeline(level, nullptr);
    return builder->buildPerModuleDefaultPipeline(level);
  };
}

void PipelineDriver::open(Module& module) {
  if (plan_) return;
  if (!option::plan_path.empty()) {
    report(module, read_plan(option::plan_path).moveInto(plan_file_));
  }
  if (stage_ == Stage::kOnly) stage_ = stage_of(phase_marked_in(module));
  options_lock_.emplace();
  plan_.emplace(plan_file_, module, host_, !log_folder_.empty(), stage_);
  if (!is_link(stage_)) {
    if (const Override* unsafe = plan_->unsafe_file_override()) {
      module.getContext().emitError(llvm::formatv(
          "truecost: {0} could change floating-point results in {1}; take it out of the plan",
          unsafe->knob->name, llvm::sys::path::filename(plan_->source())));
    }
    unrecord_our_options(module);
    // The front end has applied a profile of its own.
    if (module.getProfileSummary(/*IsCS=*/false) != nullptr) awaits_profile_ = false;
    // Otherwise that waits for the start of the pipeline proper.
    if (host_.pipeline) return;
    guard(module);
    apply_counts(module);
    return;
  }
  before_inlining_ends_ = true;
  guard(module);
  if (plan_->carried().may_set_options()) options_lock_->own();
  prepare_for_patches(module);
  pause(Pause::kStart, module);
  apply_counts(module);
}

void PipelineDriver::guard(Module& module) {
  if (plan_->is_active() && !guard_ && option::count == option::Counting::kOff) {
    guard_.emplace(*plan_, module, host_, overlays_, option::certificates,
                   plan_->is_watching() && !option::prices);
  }
}

// A profile of the user's own is left as it is.
bool PipelineDriver::apply_counts(Module& module) {
  return steers() && !is_before_link(stage_) &&
         module.getProfileSummary(/*IsCS=*/false) == nullptr && counts_.apply(*plan_, module);
}

// A profile is matched to a function by its control flow, so until then that must be LLVM's own.
bool PipelineDriver::steers() const {
  const bool waits_for_link = stage_ == Stage::kBeforeThinLink ||
                              (stage_ == Stage::kBeforeFullLink && before_inlining_ends_);
  return !finished_ && guard_ && !waits_for_link && !awaits_profile_;
}

bool PipelineDriver::steers(Function& function) {
  open(*function.getParent());
  return steers() && !function.isDeclaration() && !function.hasOptNone() && !is_twin(function) &&
         plan_->state_of(function).is_steered();
}

std::optional<PassContext> PipelineDriver::context_for(const RegistryEntry& entry,
                                                       Function& function) {
  if (!steers(function) || !plan_->state_of(function).may_steer(entry.transform)) return {};
  return PassContext{*plan_, function, host_, entry.transform, before_inlining_ends_};
}

bool PipelineDriver::run_hooks(StringRef when, Function& function) {
  bool rewrote = false;
  for (const RegistryEntry& entry : kRegistry) {
    if (entry.action != Action::kHook || entry.when != when) continue;
    const std::optional<PassContext> context = context_for(entry, function);
    if (const std::unique_ptr<Steering> hook = context ? entry.make(*context) : nullptr) {
      hook->finish();
      rewrote |= hook->rewrote_code();
    }
  }
  return rewrote;
}

// The passes before the inliner are cheap, and find the constants that callers pass.
bool PipelineDriver::preview_skips(StringRef pass, const llvm::Any& unit) {
  const Function* function = function_of(unit);
  if (!option::preview || !inlining_began_) return false;
  // Inlining code that was not simplified could grow a caller without bound.
  if (const auto* cycle = unwrap<llvm::LazyCallGraph::SCC>(unit)) {
    return pass == llvm_pass::kInliner &&
           llvm::none_of(*cycle, [this](const llvm::LazyCallGraph::Node& node) {
             return plan_->state_of(node.getFunction()).is_steered();
           });
  }
  if (function == nullptr || is_twin(*function)) return false;
  const FunctionState& state = plan_->state_of(*function);
  return !(before_inlining_ends_ ? state.is_steered() : state.watched);
}

bool PipelineDriver::should_run(StringRef pass, const llvm::Any& unit) {
  if (counts_.skips_optimizer() || preview_skips(pass, unit) || (task_ && task_->skips(pass, unit)))
    return false;
  const RegistryEntry* steered = find_steered(pass);
  if (steered == nullptr || (steered->enable_knob == KnobId() && knobs_of_pass(pass).empty()))
    return true;
  const std::optional<PassContext> context = context_for(*steered, *function_of(unit));
  if (!context) return true;
  Steering steering(*context);
  return !steering.skips(pass) && !steering.switches_off(steered->enable_knob);
}

void PipelineDriver::describe(Function& function) {
  FunctionState& state = plan_->state_of(function);
  if (state.needs_features())
    state.describe(
        features_of(function, host_.analyses->getResult<llvm::TargetIRAnalysis>(function)));
}

void PipelineDriver::settle(Function& function) {
  if (!steers(function) || std::exchange(plan_->state_of(function).settled, true)) return;
  if (!plan_->state_of(function).features) describe(function);
  guard_->late().settle(function);
  run_hooks(point::kAfterInlining, function);
}

void PipelineDriver::before_pass(StringRef pass, const llvm::Any& unit) {
  if (auto* module = unwrap<Module>(unit)) {
    open(*module);
    if (pass == llvm_pass::kInliningPipeline && !awaits_profile_)
      pause(Pause::kBeforeInlining, *module);
  }
  Function* function = function_of(unit);
  if (function != nullptr && !before_inlining_ends_) settle(*function);
  counts_.before_pass(unit);
  if (guard_) guard_->before_pass(pass, unit);
  if (function == nullptr || steering_) return;
  run_hooks(pass, *function);
  const RegistryEntry* steered = find_steered(pass);
  if (steered == nullptr) return;
  if (pass != llvm_pass::kInliner) {
    std::optional<PassContext> context = context_for(*steered, *function);
    if (!context) return;
    context->pass = pass;
    context->loop = unwrap<Loop>(unit);
    begin_steering(*steered, *context);
    return;
  }
  // The inliner takes a cycle of functions, of which any may have a plan.
  inlining_began_ = true;
  if (!steers()) return;
  // Callees come first, so this gives every callee its overlay before a caller asks it.
  for (const llvm::LazyCallGraph::Node& node : *unwrap<llvm::LazyCallGraph::SCC>(unit)) {
    install_overlay(overlays_, node.getFunction(), *host_.analyses);
  }
  begin_steering(*steered, {*plan_, *function, host_, steered->transform,
                            /*before_inlining_ends=*/true, guard_->early().diverges(), pass});
}

void PipelineDriver::begin_steering(const RegistryEntry& entry, const PassContext& context) {
  steering_ = entry.make(context);
  if (!steering_) steering_ = kNamedPass(context);
  if (!steering_) return;
  install_overlay(overlays_, context.function, *host_.analyses);
  steered_pass_ = context.pass;
  overlays_->adjuster = steering_.get();
  if (!steering_->wants_remarks()) return;
  tap_.emplace(context.function.getContext(), DiagnosticTap::kAsUsual, steering_.get());
}

void PipelineDriver::after_pass(StringRef pass) {
  if (instruments_or_applies_profile(pass)) awaits_profile_ = false;
  if (guard_) guard_->after_pass(pass);
  if (!steering_ || pass != steered_pass_) return;
  tap_.reset();
  overlays_->adjuster = nullptr;
  steering_->finish();
  steering_.reset();
}

void PipelineDriver::prepare_for_patches(Module& module) {
  std::string folder = is_link(stage_) ? option::variable(kLinkPauseVariable) : option::pause;
  const auto is_watched = [this](const Function& function) {
    return !function.isDeclarationForLinker() && plan_->state_of(function).watched;
  };
  if (folder.empty() || is_before_link(stage_) || !guard_ || host_.machine == nullptr ||
      llvm::none_of(module, is_watched))
    return;
  if (is_link(stage_)) {
    folder += '/' + to_hex(hash_text(module.getModuleIdentifier()));
    report(module, llvm::errorCodeToError(llvm::sys::fs::create_directories(folder)));
  }
  patchable_.emplace(folder, llvm::sys::path::filename(plan_->source()));
}

void PipelineDriver::pause(Pause point, Module& module) {
  if (!patchable_ || last_pause_ >= point) return;
  last_pause_ = point;
  if (point == Pause::kBeforeInlining) patchable_->note_local_functions(module);
  std::optional<std::string> request;
  if (!task_) {
    const auto drop_cold_code = [&] {
      if (point != Pause::kAfterInlining) return;
      drop_bodies(module, host_,
                  [this](const Function& each) { return plan_->state_of(each).watched; });
    };
    const char* socket = kPauseSockets.at(static_cast<int>(point));
    report(module, fork_server(patchable_->folder(), socket, drop_cold_code).moveInto(request));
  }
  if (request) {
    task_.emplace(*request, *patchable_, host_);
    plan_->replace_overrides(task_->plan(), module);
    if (point != Pause::kAfterInlining) guard_->judge_again(module);
  }
  if (task_ && point == Pause::kBeforeInlining) task_->keep_what_inlining_needs(module);
  if (task_ && point == Pause::kAfterInlining) task_->keep_own_functions(module);
}

bool PipelineDriver::start(Module& module) {
  if (option::keep_ir && !option::preview && !log_folder_.empty()) {
    report(module, write_ir(module, log_folder_));
  }
  open(module);
  // After open(), so that they are no part of any fingerprint.
  const bool changed =
      plan_->is_watching() && add_milestones(module, llvm::sys::path::filename(plan_->source()),
                                             option::variable(kMilestonesVariable));
  guard(module);
  before_inlining_ends_ = true;
  prepare_for_patches(module);
  pause(Pause::kStart, module);
  return (stage_ == Stage::kOnly && counts_.gather(*plan_, module, log_folder_)) ||
         apply_counts(module) || changed;
}

bool PipelineDriver::before_propagation(Module& module) {
  bool rewrote = false;
  for (Function& function : module) rewrote |= run_hooks(point::kBeforePropagation, function);
  return rewrote;
}

bool PipelineDriver::end_inlining(Module& module) {
  before_inlining_ends_ = awaits_profile_ = false;
  pause(Pause::kAfterInlining, module);
  for (Function& function : module) {
    if (steers(function) && (!option::preview || plan_->state_of(function).watched)) {
      describe(function);
      guard_->late().prepare(function, guard_->early());
    }
  }
  return false;
}

bool PipelineDriver::before_vectorizer(Function& function) {
  // Full LTO's pipeline has no other point after its inliner.
  before_inlining_ends_ = false;
  settle(function);
  return run_hooks(point::kBeforeVectorizer, function);
}

void PipelineDriver::log(Module& module) {
  if (task_) {
    report(module, write_log(*plan_, module, task_->folder(), nullptr).takeError());
    return;
  }
  if (patchable_) {
    report(module, write_log(*plan_, module, patchable_->folder(), nullptr, /*with_inlined=*/true)
                       .takeError());
  }
  llvm::Expected<std::string> file =
      write_log(*plan_, module, log_folder_, option::prices ? host_.analyses : nullptr,
                /*with_inlined=*/false, counts_.take_layout());
  if (!file) {
    report(module, file.takeError());
  } else if ((option::frames || option::is_trial_link()) && host_.machine != nullptr) {
    host_.machine->Options.StackUsageOutput = *file + std::string(kFramesSuffix);
    report(module, write_recursive_functions(module, *file + std::string(kRecursionSuffix)));
  }
}

llvm::Error PipelineDriver::make_patchable(Module& module) {
  llvm::StringSet<> inlined;
  for (const FunctionState& function : plan_->functions()) insert_all(inlined, function.inlined);
  return patchable_->open(module, inlined);
}

void PipelineDriver::write_patchable_object(Module& module) {
  add_stamp(module, llvm::formatv("{0} {1}", kPatchableStamp,
                                  llvm::sys::path::filename(patchable_->folder()))
                        .str());
  if (!llvm::errorToBool(make_patchable(module)))
    write_object(module, *host_.machine, patchable_->folder() + '/' + kPatchableObject);
}

bool PipelineDriver::finish(Module& module) {
  open(module);
  if (finished_) return false;
  counts_.end();
  if (task_ && !guard_->is_held(module)) PatchTask::give_up();
  // A preview leaves most functions unoptimized, and is never run.
  const bool undone = guard_ && !option::preview && guard_->undo_unless_held(module);
  for (Function& function : module) run_hooks(point::kEnd, function);
  finished_ = true;
  if (guard_) guard_->late().remove_twins();
  if (is_before_link(stage_)) plan_->match_counts(module);
  const bool counts = is_before_link(stage_) && counts_.gather(*plan_, module, log_folder_);
  order_functions(*plan_, module, *host_.analyses);
  report_plan_use(*plan_, module);
  if (is_before_link(stage_) && plan_->is_active()) {
    for (Function& function : own_functions(module))
      plan_->carried().hand_over(plan_->state_of(function), function);
  }
  if (option::shift) shift_code(module);
  if (!log_folder_.empty()) log(module);
  if (guard_) guard_->secure(module);
  if (!task_ && (option::verify || option::is_trial_link())) verify(module);
  for (const std::string& stamp : {plan_->matcher().stamp(), plan_->matcher().model_stamp()}) {
    if (!stamp.empty()) add_stamp(module, stamp);
  }
  if (task_) task_->emit(module);
  if (patchable_ && is_link(stage_)) {
    // That link is only done for its objects.
    report(module, make_patchable(module));
    return true;
  }
  if (patchable_) work_beside([&] { write_patchable_object(module); });
  return undone || counts;
}

}  // namespace truecost::passes
