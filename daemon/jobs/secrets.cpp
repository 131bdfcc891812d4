#include "daemon/jobs/secrets.h"

#include <re2/re2.h>

#include <algorithm>

#include "daemon/check/printable.h"
#include "models/error.h"

namespace truecost {
namespace {

// A shorter value would match text that is no secret.
constexpr std::size_t kShortestSecret = 6;

void replace_all(std::string& text, const std::string& old, const std::string& now) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += now.size())
    text.replace(at, old.size(), now);
}

std::vector<std::string*> commands_in(v1::Workload& workload) {
  std::vector texts = {workload.mutable_build()};
  for (v1::RunCommand& run : *workload.mutable_runs()) texts.push_back(run.mutable_command());
  if (!workload.has_output()) return texts;
  texts.push_back(workload.mutable_output()->mutable_check_command());
  for (std::string& mask : *workload.mutable_output()->mutable_masks()) texts.push_back(&mask);
  return texts;
}

}  // namespace

Secrets::Secrets(const v1::Caller& caller)
    : environment_(caller.environment().begin(), caller.environment().end()) {
  // A value that starts with a slash says where a secret is.
  static const RE2 secret(
      R"((?is)(\w*(?:TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|JWT|KEY\b|KEY_|_PASS\b|_AUTH\b)\w*)=([^/].*))");
  for (const std::string& entry : environment_) {
    std::string name;
    std::string value;
    if (RE2::FullMatch(entry, secret, &name, &value) && value.size() >= kShortestSecret)
      secrets_.emplace_back(value, "[hidden $" + name + ']');
  }
  std::ranges::sort(secrets_, std::greater(), [](const auto& each) { return each.first.size(); });
}

std::string Secrets::without_secrets(std::string text) const {
  for (const auto& [value, mark] : secrets_) replace_all(text, value, mark);
  return text;
}

std::string Secrets::hide(std::string text) const {
  // Quoted output is indented by two spaces.
  for (const std::string& entry : environment_) {
    if (entry.ends_with('=')) continue;
    const std::string name = printable(entry.substr(0, entry.find('=')));
    replace_all(text, "  " + entry, "  " + name + "=[hidden]");
  }
  return without_secrets(std::move(text));
}

v1::Workload Secrets::hide(v1::Workload workload) const {
  for (std::string* text : commands_in(workload)) *text = without_secrets(*text);
  return workload;
}

v1::Workload Secrets::reveal(v1::Workload workload) const {
  for (std::string* text : commands_in(workload)) {
    for (const auto& [value, mark] : secrets_) replace_all(*text, mark, value);
    if (std::string name; RE2::PartialMatch(*text, R"(\[hidden \$(\w+)\])", &name))
      throw Error("the job's commands hold the value of {0}, which is not stored; set {0}", name);
  }
  return workload;
}

}  // namespace truecost
