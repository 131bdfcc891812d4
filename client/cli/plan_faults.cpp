#include "client/cli/plan_faults.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <iostream>
#include <sstream>

#include "models/plan/plugin_variables.h"
#include "support/demangle.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/printable.h"
#include "support/stale_files.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// What the wrappers and the plugin have written down; see kCheckLogVariable.
class CheckLog {
 public:
  explicit CheckLog(const fs::path& file) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      std::array<std::string, 6> fields;
      std::istringstream stream(line);
      for (std::string& field : fields) std::getline(stream, field, '\t');
      const auto& [kind, unit, second, third, why_bare, plan_file] = fields;
      if (kind == kUnitCompiled) {
        for (const std::string& name : {unit, std::string()})
          compiles_[name].insert({fmt::format("{} {}", second, third), why_bare, plan_file});
      } else {
        entries_.insert({kind, unit, second, third});
        if (kind == kEntryApplied) entries_.insert({kind, unit, second, ""});
      }
    }
  }

  /// Nothing if the entry was applied. `way` is its compiler, version and flags.
  [[nodiscard]] std::optional<PlanFault> fault_of(const OverrideKey& key, const std::string& way,
                                                  const fs::path& plan_file) const {
    if (auto fault = fault_of_compile(key, way, plan_file)) return fault;
    const auto is = [&](std::string_view state, const std::string& fingerprint) {
      return entries_.contains({std::string(state), key.unit, key.function, fingerprint});
    };
    if (is(kEntryUnsafe, key.fingerprint))
      return PlanFault{.why = "unsafe: it might change a result of the code as it now is"};
    if (is(kEntryApplied, key.fingerprint)) {
      if (way.find("-flto") == std::string::npos ||
          entries_.contains({std::string(kLinkedWithPlugin)}))
        return {};
      return PlanFault{
          .why = "unused: with -flto the link must go through truecost-cc too, with -fuse-ld=lld",
          .is_certain = false,
          .was_compiled = false};
    }
    if (key.layer == Layer::kFile)
      return PlanFault{.why = "stale: the file's code or its -D options have changed"};
    if (is(kEntryStale, key.fingerprint) || is(kEntryApplied, ""))
      return PlanFault{
          .why = key.counts.empty()
                     ? "stale: its code, or that of a function that it calls, has changed"
                     : "stale: its code has changed since its calls and branches were counted"};
    if (!key.unit.empty()) return PlanFault{.why = "unused: the file no longer has this function"};
    return PlanFault{.why = "unused: no file of the build has this function",
                     .is_certain = false,
                     .was_compiled = false};
  }

 private:
  struct Compiled {
    std::string way;
    std::string why_bare;
    fs::path plan_file;

    auto operator<=>(const Compiled&) const = default;
  };

  [[nodiscard]] std::optional<PlanFault> fault_of_compile(const OverrideKey& key,
                                                          const std::string& way,
                                                          const fs::path& plan_file) const {
    const auto found = compiles_.find(key.unit);
    if (found == compiles_.end()) {
      return PlanFault{.why = fmt::format("unused: the build compiles {} through truecost-cc",
                                          key.unit.empty() ? "nothing" : "no " + key.unit),
                       .is_certain = false,
                       .was_compiled = false};
    }
    std::string why;
    for (const Compiled& compile : found->second) {
      if (compile.way != way) {
        if (why.empty())
          why = compile.way.starts_with(' ') ? "unused: " + compile.why_bare
                                             : "stale: " + describe_other_flags(way, compile.way);
      } else if (!compile.why_bare.empty()) {
        why = "unused: " + compile.why_bare;
      } else if (std::error_code missing; !fs::equivalent(compile.plan_file, plan_file, missing)) {
        why = "unused: the compile takes its plan from " +
              (compile.plan_file.empty() ? "the daemon" : compile.plan_file.string());
      } else {
        return std::nullopt;
      }
    }
    return PlanFault{.why = why, .is_certain = false, .was_compiled = !key.unit.empty()};
  }

  /// By unit; the empty one has them all.
  std::map<std::string, std::set<Compiled>> compiles_;
  /// State, unit, symbol and fingerprint.
  std::set<std::array<std::string, 4>> entries_;
};

std::vector<PlanFault> faults_by(const CheckLog& log, const PlanSet& set, const fs::path& file) {
  std::vector<PlanFault> faults;
  for (const CompilePlans& plans : set.compiles) {
    const std::string way = fmt::format("{} {} {}", plans.compiler, set.llvm_version, plans.flags);
    for (const auto& [key, value] : plans.plan) {
      std::optional<PlanFault> fault = log.fault_of(key, way, file);
      if (!fault) continue;
      fault->compiler = plans.compiler;
      fault->flags = plans.flags;
      fault->entry = key;
      faults.push_back(*std::move(fault));
    }
  }
  return faults;
}

void run_build(const std::string& build, const Surroundings& surroundings) {
  const Completion done = run_command({.text = build, .surroundings = surroundings}, {});
  const std::string output = done.standard_output + done.standard_error;
  if (!done.succeeded()) {
    throw Error("the build `{}` {}:\n{}", build, done.describe_ending(),
                as_quote(printable_end(output)));
  }
  // The table says the others better.
  std::set<std::string> causes;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(std::string(kLeftOutWarning) + "the whole plan") &&
        causes.insert(line).second)
      std::cerr << printable(line) << '\n';
  }
}

}  // namespace

std::vector<PlanFault> find_plan_faults(const PlanSet& set, const fs::path& file,
                                        const std::string& build, Surroundings surroundings) {
  std::string log = fs::temp_directory_path() / "truecost-check-XXXXXX";
  const Descriptor created(::mkstemp(log.data()), "creating a temporary file");
  const std::unique_ptr<const char, int (*)(const char*)> removal(log.c_str(), ::unlink);
  set_variable(surroundings, kCheckLogVariable, log);
  set_variable(surroundings, kStrictVariable, "");
  // A hit would not run the plugin.
  set_variable(surroundings, "CCACHE_DISABLE", "1");
  set_variable(surroundings, "SCCACHE_RECACHE", "1");
  set_variable(surroundings, "PATH",
               environment_variable("PATH") + ':' + program_folder().string());

  run_build(build, surroundings);
  std::vector<PlanFault> faults = faults_by(CheckLog(log), set, file);
  // First the objects that are named after the plan's files, and then all.
  for (const bool all : {false, true}) {
    if (std::ranges::all_of(faults, &PlanFault::was_compiled)) break;
    const BuildFolders folders(surroundings.directory, build);
    Paths stale = folders.objects();
    std::erase_if(stale, [&](const fs::path& object) {
      return !all && std::ranges::none_of(faults, [&](const PlanFault& fault) {
        return object.filename().native().find(fs::path(fault.entry.unit).stem()) !=
               std::string::npos;
      });
    });
    stale.merge(folders.programs());
    const StaleFiles backdated(stale, folders);
    run_build(build, surroundings);
    faults = faults_by(CheckLog(log), set, file);
  }
  return faults;
}

void drop_entries(const std::vector<PlanFault>& faults, PlanSet& set) {
  for (const PlanFault& fault : faults) {
    for (CompilePlans& plans : set.compiles) {
      if (plans.compiler == fault.compiler && plans.flags == fault.flags)
        plans.plan.erase(fault.entry);
    }
  }
  if (!set.has_entries()) set.workloads.clear();
}

Table fault_table(const std::vector<PlanFault>& faults) {
  constexpr std::size_t kMostNamed = 4;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> by_cause;
  std::set<std::string> file_wide;
  for (const PlanFault& fault : faults) {
    if (!fault.is_certain) file_wide.insert(fault.why);
    const OverrideKey& key = fault.entry;
    by_cause[{key.unit.empty() ? "any" : key.unit, fault.why}].insert(
        key.function.empty() ? "the whole file" : demangle(key.function));
  }
  Table table{.kinds = "$$<", .titles = {"File", "Function", "Why"}};
  for (const auto& [cause, functions] : by_cause) {
    // Another flag voids all of a file's entries at once.
    if (functions.size() > kMostNamed && file_wide.contains(cause.second)) {
      table.rows.push_back({cause.first,
                            fmt::format("{} and {} more", *functions.begin(), functions.size() - 1),
                            cause.second});
      continue;
    }
    for (const std::string& function : functions)
      table.rows.push_back({cause.first, function, cause.second});
  }
  return table;
}

}  // namespace truecost
