#include "passes/patch/patch_task.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Transforms/IPO/FunctionImport.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <unistd.h>

#include <fstream>

#include "models/plan/patch_protocol.h"
#include "passes/compat/instrumentation.h"
#include "passes/compat/llvm_options.h"
#include "passes/patch/cut_out.h"
#include "passes/patch/object_file.h"

namespace truecost::passes {
namespace {

using llvm::GlobalValue;
using llvm::GlobalVariable;

void require(llvm::Error error) {
  if (llvm::errorToBool(std::move(error))) PatchTask::give_up();
}

/// Those, and every function that they mention, also by way of a constant table.
llvm::SetVector<const llvm::User*> with_mentioned(
    llvm::SetVector<const llvm::User*> found,
    llvm::function_ref<bool(const Function&)> is_left_out) {
  const auto add_operands = [&](const llvm::User& user) {
    for (const Value* operand : user.operand_values()) {
      if (const auto* callee = dyn_cast<Function>(operand); callee && is_left_out(*callee))
        continue;
      const auto* variable = dyn_cast<GlobalVariable>(operand);
      if (variable != nullptr
              ? variable->isConstant()
              : isa<GlobalValue, llvm::ConstantExpr, llvm::ConstantAggregate>(operand))
        found.insert(llvm::cast<llvm::User>(operand));
    }
  };
  for (std::size_t next = 0; next < found.size();) {
    const llvm::User* user = found[next++];
    if (const auto* function = dyn_cast<Function>(user)) {
      llvm::for_each(llvm::instructions(*function), add_operands);
    } else {
      add_operands(*user);
    }
  }
  return found;
}

void declare(GlobalValue& global) {
  const std::string name = global.getName().str();
  const bool is_near = global.isDSOLocal();
  Module& module = *global.getParent();
  // An alias gives way to a new declaration.
  if (!llvm::convertToDeclaration(global)) global.eraseFromParent();
  if (GlobalValue* declared = module.getNamedValue(name)) declared->setDSOLocal(is_near);
}

/// As the pass that a patch skips does, once inlining has made the last call direct.
void use_fast_calls(Function& function) {
  if (function.hasAddressTaken()) return;
  function.setCallingConv(llvm::CallingConv::Fast);
  for (llvm::User* user : function.users()) {
    if (auto* call = dyn_cast<llvm::CallBase>(user)) call->setCallingConv(llvm::CallingConv::Fast);
  }
}

}  // namespace

void drop_bodies(Module& module, Host& host, llvm::function_ref<bool(const Function&)> is_kept) {
  std::vector<GlobalValue*> dropped;
  for (llvm::GlobalAlias& alias : module.aliases()) {
    const auto* function = llvm::dyn_cast_or_null<Function>(alias.getAliaseeObject());
    if (function != nullptr && !is_kept(*function)) dropped.push_back(&alias);
  }
  llvm::append_range(dropped, llvm::make_pointer_range(module.ifuncs()));
  for (Function& function : module) {
    if (function.isDeclaration() || is_kept(function)) continue;
    host.analyses->clear(function, function.getName());
    dropped.push_back(&function);
  }
  for (GlobalValue* global : dropped) declare(*global);
}

PatchTask::PatchTask(std::string folder, Patchable& patchable, Host& host)
    : folder_(std::move(folder)), patchable_(patchable), host_(host) {
  require(patchable_.read_exports());
  require(read_plan(folder_ + '/' + kPatchPlan).moveInto(plan_));
}

void PatchTask::give_up() { ::_exit(EXIT_FAILURE); }

bool PatchTask::is_asked_for(const Function& function) const {
  return llvm::is_contained(plan_.watch, unpromoted(function.getName()));
}

// LLVM infers nothing from a body that the linker may replace by another file's.
bool PatchTask::stays_a_call(const Function& callee) const {
  const Export* exported = callee.hasExactDefinition() ? nullptr : patchable_.export_of(callee);
  return exported != nullptr && !exported->was_inlined &&
         llvm::none_of(plan_.overrides, [&](const Override& entry) {
           return entry.knob->moves_time && entry.value > 0 &&
                  (entry.site.empty() ||
                   StringRef(entry.site).ends_with(unpromoted(callee.getName())));
         });
}

void PatchTask::keep_what_inlining_needs(Module& module) {
  llvm::SetVector<const llvm::User*> needed;
  for (const Function& function : module) {
    if (is_asked_for(function)) needed.insert(&function);
  }
  needed = with_mentioned(std::move(needed),
                          [this](const Function& callee) { return stays_a_call(callee); });
  for (const Function& function : module) {
    if (!needed.contains(&function) || !(function.hasLocalLinkage() || is_asked_for(function)))
      continue;
    for (const llvm::User* user : function.users()) {
      const auto* use = dyn_cast<Instruction>(user);
      if (use != nullptr && !needed.contains(use->getFunction()))
        idle_.insert(use->getFunction()->getName());
    }
  }
  // Alias analysis must still see that their addresses get out.
  std::vector<GlobalValue*> escaping;
  for (GlobalVariable& variable : module.globals()) {
    llvm::GlobalStatus uses;
    if (variable.hasLocalLinkage() && !variable.isConstant() &&
        llvm::GlobalStatus::analyzeGlobal(&variable, uses))
      escaping.push_back(&variable);
  }
  // Nor does it look at code that nothing calls: it takes that to touch no memory.
  for (Function& function : module) {
    if (function.hasLocalLinkage() && is_idle(&function)) escaping.push_back(&function);
  }
  llvm::appendToCompilerUsed(module, escaping);
  drop_bodies(module, host_, [&](const Function& function) {
    return needed.contains(&function) || is_idle(&function);
  });
  inlining_ = true;
}

bool PatchTask::skips(StringRef pass, const llvm::Any& unit) const {
  if (!inlining_) return false;
  return pass == llvm_pass::kGlobalOptimizer || pass == llvm_pass::kGlobalDce ||
         is_idle(function_of(unit));
}

void PatchTask::keep_own_functions(Module& module) {
  inlining_ = false;
  const auto is_own = [this](const Function& function) {
    return is_asked_for(function) ||
           (!is_idle(&function) && patchable_.export_of(function) == nullptr);
  };
  drop_bodies(module, host_, is_own);
  // Of the others, only those that are still called.
  llvm::SetVector<const llvm::User*> needed;
  for (Function& function : module) {
    if (!is_asked_for(function)) continue;
    if (patchable_.export_of(function) == nullptr) use_fast_calls(function);
    if (function.isDeclaration() || patchable_.export_of(function) == nullptr) give_up();
    needed.insert(&function);
  }
  needed = with_mentioned(std::move(needed), std::mem_fn(&Function::isDeclaration));
  drop_bodies(module, host_, [&](const Function& function) { return needed.contains(&function); });
}

void PatchTask::emit(Module& module) {
  ScopedOptions options;
  std::string settings;
  for (const Override& entry : plan_.overrides) {
    if (entry.knob->compiler_option_prefix != "-mllvm") continue;
    const std::string_view name = entry.knob->compiler_option.substr(1);
    options.set(name, std::to_string(entry.value));
    // If not, the patchable object was compiled with it too.
    if (options.holds(name)) settings += std::string(name) + std::to_string(entry.value);
  }
  for (const auto [number, name] : llvm::enumerate(plan_.watch)) {
    const auto function = llvm::find_if(
        module, [&](const Function& each) { return unpromoted(each.getName()) == name; });
    // It is now inlined everywhere.
    if (function == module.end()) continue;
    const Hash code = code_hash(*function);
    if (settings.empty() && code == patchable_.export_of(*function)->code) continue;
    const std::string patch =
        patchable_.folder() + '/' +
        to_hex(hash_text(llvm::join_items("", name, to_hex(code), settings))) + ".o";
    if (!llvm::sys::fs::exists(patch)) {
      const std::unique_ptr<Module> alone = cut_out(*function, patchable_);
      if (!alone || !write_object(*alone, *host_.machine, patch)) give_up();
    }
    if (llvm::sys::fs::create_link(patch, folder_ + '/' + std::to_string(number))) give_up();
  }
  std::ofstream(folder_ + '/' + kPatchesDone).close();
  ::_exit(EXIT_SUCCESS);
}

}  // namespace truecost::passes
