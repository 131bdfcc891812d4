#include "daemon/store/secrets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "daemon/store/assignments.h"
#include "support/error.h"
#include "support/printable.h"

namespace truecost {
namespace {

// A shorter value would match text that is no secret.
constexpr std::size_t kShortestSecret = 6;
constexpr std::string_view kMarkStart = "[hidden $";

using Replacements = std::map<std::string, std::string>;

/// In one pass, so that nothing that was put in is replaced in its turn. A match that lies
/// within another goes with that one.
std::string replaced(const std::string& text, const Replacements& replacements) {
  std::map<std::size_t, const Replacements::value_type*> matches;
  // A text sorts after its own beginning, so the longest match at a place comes last.
  for (const auto& entry : replacements) {
    for (std::size_t at = 0; (at = text.find(entry.first, at)) != std::string::npos;
         at += entry.first.size())
      matches[at] = &entry;
  }
  std::string result;
  std::size_t done = 0;
  for (const auto& [at, entry] : matches) {
    if (at + entry->first.size() <= done) continue;
    if (at > done) result.append(text, done, at - done);
    result += entry->second;
    done = at + entry->first.size();
  }
  return result.append(text, done);
}

std::string mark_for(const std::string& name) {
  return fmt::format("{}{}]", kMarkStart, printable(name));
}

std::vector<std::string*> commands_in(Workload& workload) {
  std::vector texts = {&workload.build};
  for (RunCommand& run : workload.runs) texts.push_back(&run.command);
  texts.push_back(&workload.output.check_command);
  if (workload.server)
    texts.insert(texts.end(), {&workload.server->start, &workload.server->ready});
  return texts;
}

std::vector<std::string*> texts_in(Workload& workload) {
  std::vector texts = commands_in(workload);
  if (workload.maximize) texts.push_back(&*workload.maximize);
  if (workload.minimize) texts.push_back(&*workload.minimize);
  for (std::string& mask : workload.output.masks) texts.push_back(&mask);
  for (std::string& file : workload.output.compare_files) texts.push_back(&file);
  return texts;
}

Assignment split_entry(const std::string& entry) {
  const std::size_t sign = std::min(entry.find('='), entry.size());
  return {entry.substr(0, sign), entry.substr(std::min(sign + 1, entry.size()))};
}

bool names_file_or_program(const std::string& value, const Surroundings& caller) {
  const std::filesystem::path& folder = caller.directory;
  std::error_code no_path;
  if (std::filesystem::exists(folder / value, no_path)) return true;
  for (const std::string& entry : caller.environment) {
    if (!entry.starts_with("PATH=")) continue;
    std::istringstream path(split_entry(entry).value);
    for (std::string part; std::getline(path, part, ':');) {
      if (std::filesystem::exists(folder / part / value, no_path)) return true;
    }
  }
  return false;
}

bool may_be_secret(const Assignment& variable, const Surroundings& caller) {
  static const RE2 standard(
      "CC|CXX|CPP|FC|F77|F90|LD|AR|AS|NM|RANLIB|STRIP|(C|CXX|CPP|F|FC|LD|MAKE)FLAGS|LDLIBS|LIBS|"
      "PREFIX|DESTDIR|CMAKE_BUILD_TYPE|CMAKE_GENERATOR|OMP_[A-Z_]+|PATH|LD_LIBRARY_PATH|PYTHONPATH|"
      "LANG|LC_ALL|TERM|USER|LOGNAME|HOSTNAME|TRUECOST_(HOME|MODEL|TARGET)");
  // A command of schema 7 may have a mark already.
  return variable.value.size() >= kShortestSecret && !RE2::FullMatch(variable.name, standard) &&
         variable.value.find("[hidden") == std::string::npos &&
         !names_file_or_program(variable.value, caller);
}

}  // namespace

Secrets::Secrets(const Surroundings& caller, Workload workload) {
  std::vector<Assignment> variables;
  for (const std::string& entry : caller.environment) {
    const Assignment& variable = variables.emplace_back(split_entry(entry));
    if (variable.value.empty()) continue;
    in_messages_[as_quote(entry)] = as_quote(printable(variable.name) + "=[hidden]");
  }
  for (const std::string* command : commands_in(workload))
    std::ranges::move(assignments_in(*command), std::back_inserter(variables));

  std::set<std::string> names;
  for (const Assignment& variable : variables) {
    if (in_commands_.contains(variable.value) || !may_be_secret(variable, caller)) continue;
    // Resuming needs one variable for each value.
    std::string name = variable.name;
    for (int number = 2; !names.insert(name).second; ++number)
      name = fmt::format("{}_{}", variable.name, number);
    in_commands_[variable.value] = in_messages_[variable.value] = mark_for(name);
    std::istringstream lines(printable(variable.value));
    for (std::string line; std::getline(lines, line);) {
      if (line.size() >= kShortestSecret) in_messages_.emplace(line, mark_for(name));
    }
  }
}

std::string Secrets::hide(const std::string& message) const {
  return replaced(message, in_messages_);
}

Workload Secrets::hide(Workload workload) const {
  for (std::string* text : texts_in(workload)) *text = replaced(*text, in_commands_);
  return workload;
}

Workload reveal_secrets(Workload workload, const Surroundings& caller) {
  Replacements values;
  for (const std::string& entry : caller.environment) {
    const Assignment variable = split_entry(entry);
    values.emplace(mark_for(variable.name), variable.value);
  }
  static const RE2 mark(R"(\[hidden \$([^\]]+)\])");
  std::set<std::string> missing;
  for (std::string* text : texts_in(workload)) {
    re2::StringPiece rest(*text);
    for (std::string name; RE2::FindAndConsume(&rest, mark, &name);) {
      if (!values.contains(mark_for(name))) missing.insert(name);
    }
    *text = replaced(*text, values);
  }
  if (missing.empty()) return workload;
  throw Error("the job's commands hold values that are not stored; set {} in the environment",
              fmt::join(missing, " and "));
}

bool has_hidden_value(const std::string& text) {
  return text.find(kMarkStart) != std::string::npos;
}

}  // namespace truecost
