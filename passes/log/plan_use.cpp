#include "passes/log/plan_use.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <cstdio>
#include <fstream>

#include "passes/plugin_options.h"
#include "support/demangle.h"

namespace truecost::passes {
namespace {

constexpr std::size_t kMostNamed = 3;

/// An override is unsafe only if hazards let it act nowhere.
std::map<const Override*, bool> safety_of(ModulePlan& plan) {
  std::map<const Override*, bool> unsafe;
  if (const Override* entry = plan.unsafe_file_override()) unsafe[entry] = true;
  for (const FunctionState& function : plan.functions()) {
    if (function.is_imported) continue;
    for (const Override* entry : function.refused) unsafe.try_emplace(entry, true);
    for (const Override* entry : function.applied) unsafe[entry] = false;
  }
  std::erase_if(unsafe, [](const auto& each) { return each.first->layer == Layer::kModel; });
  return unsafe;
}

/// Empty files. A stale override's is named by its fingerprint, and an unsafe one's by unsafe_mark.
void write_marks(ModulePlan& plan, const std::string& folder) {
  const auto set = [&](const Override& entry, const std::string& name, bool marked) {
    // A fingerprint comes from a file or a server, and must not name another folder.
    if (entry.fingerprint.empty() || !llvm::all_of(entry.fingerprint, llvm::isHexDigit)) return;
    const std::string file = folder + '/' + name;
    if (marked) {
      const std::ofstream created(file);
    } else {
      std::remove(file.c_str());
    }
  };
  for (const auto& [entry, stale] : plan.matcher().staleness())
    set(*entry, entry->fingerprint, stale);
  for (const auto& [entry, refused] : safety_of(plan))
    set(*entry, unsafe_mark(entry->fingerprint, entry->knob->name, entry->site), refused);
}

using Entries = std::vector<const Override*>;

struct LeftOut {
  Entries stale;
  Entries unsafe;
  Entries gone;
  Entries unavailable;
};

LeftOut left_out_of(ModulePlan& plan) {
  const OverrideMatcher& matcher = plan.matcher();
  LeftOut left{.unavailable = matcher.unavailable()};
  // Counts may have gone without in the very build that was confirmed.
  for (const auto& [entry, refused] : safety_of(plan)) {
    if (refused && entry->counts.empty()) left.unsafe.push_back(entry);
  }
  if (option::has_namesakes && matcher.matched().empty()) return left;
  for (const auto& [entry, stale] : matcher.staleness()) {
    if (stale) left.stale.push_back(entry);
  }
  // A file that is compiled in several ways may define other functions in each.
  if (matcher.staleness().empty()) left.gone = matcher.own_entries();
  return left;
}

std::string names_of(const Entries& entries) {
  std::set<std::string> names;
  for (const Override* entry : entries)
    names.insert(entry->function.empty() ? "the whole file" : demangle(entry->function));
  const std::size_t named = std::min(names.size(), kMostNamed);
  return llvm::join(names.begin(), std::next(names.begin(), static_cast<int>(named)), ", ") +
         (named < names.size() ? llvm::formatv(" and {0} more", names.size() - named).str() : "");
}

std::string describe_unavailable(const Entries& entries) {
  std::set<std::string> knobs;
  for (const Override* entry : entries) knobs.emplace(entry->knob->name);
  return llvm::formatv("{0} (this compiler has no {1})", names_of(entries),
                       llvm::join(knobs, ", "));
}

/// No diagnostic of the compiler's, which -Werror would make fatal.
void warn(const LeftOut& left, StringRef file) {
  std::vector<std::string> parts;
  for (const auto& [entries, why] : {std::pair(&left.stale, "the code has changed"),
                                     std::pair(&left.unsafe, "not shown to be safe"),
                                     std::pair(&left.gone, "no longer in the file")}) {
    if (!entries->empty()) parts.push_back(llvm::formatv("{0} ({1})", names_of(*entries), why));
  }
  if (!left.unavailable.empty()) parts.push_back(describe_unavailable(left.unavailable));
  if (parts.empty()) return;
  llvm::errs() << llvm::formatv("{0}part of the plan for {1}: {2}; tune again\n", kLeftOutWarning,
                                file, llvm::join(parts, ", "))
                      .str();
}

void add_to_check_log(ModulePlan& plan, const LeftOut& left, const std::string& file) {
  std::string lines;
  const auto add = [&](std::string_view state, const auto& entries) {
    for (const Override* entry : entries) {
      lines += llvm::join_items('\t', StringRef(state), entry->unit, entry->function,
                                entry->fingerprint + '\n');
    }
  };
  add(kEntryApplied, plan.matcher().matched());
  add(kEntryStale, left.stale);
  add(kEntryUnsafe, left.unsafe);
  add(kEntryUnsafe, left.unavailable);
  // In one write, since compiles run side by side.
  std::ofstream(file, std::ios::app) << lines;
}

}  // namespace

void report_plan_use(ModulePlan& plan, Module& module) {
  const std::string marks = option::variable(kStaleFolderVariable);
  if (!marks.empty()) write_marks(plan, marks);
  const LeftOut left = left_out_of(plan);
  if (const std::string log = option::variable(kCheckLogVariable); !log.empty())
    add_to_check_log(plan, left, log);
  if (option::strict && !left.stale.empty()) {
    module.getContext().emitError(
        llvm::formatv("truecost: the plan for {0} is stale, since its code has changed; tune "
                      "again, or drop its entry",
                      names_of(left.stale)));
  } else if (option::strict && !left.unsafe.empty()) {
    module.getContext().emitError(llvm::formatv(
        "truecost: the plan for {0} is not shown to be safe; tune again, or drop its entry",
        names_of(left.unsafe)));
  } else if (option::strict && !left.unavailable.empty()) {
    module.getContext().emitError("truecost: there is a plan for " +
                                  describe_unavailable(left.unavailable) +
                                  "; tune again, or drop its entry");
  } else if (!marks.empty()) {
    warn(left, is_link(plan.stage()) ? "this link" : llvm::sys::path::filename(plan.source()));
  }
}

}  // namespace truecost::passes
