#include "client/config/config_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/error.h"
#include "support/toml_text.h"

namespace truecost {
namespace {

std::string as_typed(const toml::node& value, const ConfigEntry& entry) {
  if (const auto text = value.value_exact<std::string>()) {
    // toml++ leaves the line ends of a multi-line string as they were saved.
    std::string lines = *text;
    for (std::size_t at = 0; (at = lines.find("\r\n", at)) != std::string::npos;)
      lines.erase(at, 1);
    return lines;
  }
  if (const auto whole = value.value_exact<std::int64_t>()) return fmt::to_string(*whole);
  if (const auto real = value.value_exact<double>()) return fmt::to_string(*real);
  if (const auto truth = value.value_exact<bool>()) return fmt::to_string(*truth);
  throw Error(
      "{}: write each option as `key = value`, with no [section]; a value is a string, a "
      "number, true, false, or a list of these",
      entry.place);
}

}  // namespace

std::vector<ConfigEntry> read_config(const std::filesystem::path& file) {
  std::vector<ConfigEntry> entries;
  std::set<std::string> options;
  for (const auto& [key, value] :
       read_toml(file, "Quote text, and give a regular expression 'single quotes'.")) {
    ConfigEntry entry{.option = "--" + std::string(key.str()),
                      .place = fmt::format("{}:{}", file.string(), key.source().begin.line)};
    std::ranges::replace(entry.option, '_', '-');
    if (!options.insert(entry.option).second) {
      throw Error("{}: '{}' is given twice", entry.place, entry.option.substr(2));
    }
    if (const toml::array* list = value.as_array()) {
      for (const toml::node& item : *list) entry.values.push_back(as_typed(item, entry));
    } else {
      entry.values.push_back(as_typed(value, entry));
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

bool allows_model(const std::vector<ConfigEntry>& entries) {
  const auto entry = std::ranges::find(entries, kModelKey, &ConfigEntry::option);
  if (entry == entries.end()) return true;
  const std::string value = entry->values.size() == 1 ? entry->values[0] : "";
  if (value != "true" && value != "false")
    throw Error("{}: model takes true or false", entry->place);
  return value == "true";
}

std::filesystem::path plan_named_in(const std::filesystem::path& config) {
  const toml::table keys = read_toml(config, "Quote text.");
  const toml::node* value = keys.get("plan");
  if (value == nullptr) return {};
  const std::string name = value->value_exact<std::string>().value_or("");
  if (name.empty()) {
    throw Error(R"({}:{}: plan takes a file's name in quotes, such as "truecost.plan")",
                config.string(), value->source().begin.line);
  }
  return (std::filesystem::absolute(config).parent_path() / name).lexically_normal();
}

}  // namespace truecost
