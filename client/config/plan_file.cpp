#include "client/config/plan_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "models/plan/knobs.h"
#include "support/error.h"
#include "support/toml_text.h"

namespace truecost {
namespace {

constexpr int kFormat = 1;
// TOML has no end of its own, so a file that was cut between two tables would pass for a whole one.
constexpr std::string_view kPromiseOfEnd = "Its last line says that it ends there.";
constexpr std::string_view kEnd = "# End of the plan.";
constexpr std::array kLayers = {Layer::kModel, Layer::kFile, Layer::kFunction};

std::string_view table_name(Layer layer) {
  if (layer == Layer::kModel) return "model";
  return layer == Layer::kFile ? "file" : "function";
}

/// What the overrides of one table share, in the order in which the tables are sorted.
struct TableHeader {
  Layer layer = Layer::kModel;
  std::string file;
  std::string symbol;
  std::string compiler;
  std::string flags;
  std::string fingerprint;

  auto operator<=>(const TableHeader&) const = default;
};

std::string quoted_text(const std::string& value) {
  std::ostringstream text;
  text << toml::toml_formatter(toml::value(value), toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string pair_text(std::string_view key, const std::string& value) {
  return fmt::format("{} = {}", key, quoted_text(value));
}

std::string workload_text(const TunedWorkload& workload) {
  std::vector<std::string> runs(workload.runs.size());
  std::ranges::transform(workload.runs, runs.begin(), quoted_text);
  return fmt::format(
      "\n[[workload]]\n{}run = [{}]\n{}\nspeedup = {:.3f}\ninterval = [{:.3f}, {:.3f}]\n",
      workload.start.empty() ? "" : pair_text("start", workload.start) + '\n',
      fmt::join(runs, ", "), pair_text("metric", workload.metric), workload.speedup, workload.low,
      workload.high);
}

std::string setting_text(const OverrideKey& key, int value) {
  std::string text = pair_text("knob", std::string(key.knob->name));
  for (const auto& [name, part] :
       {std::pair("site", key.site), std::pair("transform", key.match.transform),
        std::pair("op", key.match.op), std::pair("type", key.match.type),
        std::pair("when", to_text(key.when))}) {
    if (!part.empty()) text += ", " + pair_text(name, part);
  }
  return fmt::format("  {{ {}, value = {}{} }},\n", text, value,
                     key.fp_as_flags_allow ? ", fp_as_flags_allow = true" : "");
}

std::string counts_line(const OverrideKey& key) {
  return fmt::format("  {{ {}, {}, {}{} }},\n", pair_text("symbol", key.function),
                     pair_text("fingerprint", key.fingerprint), pair_text("counts", key.counts),
                     key.fp_as_flags_allow ? ", fp_as_flags_allow = true" : "");
}

std::string header_text(std::string_view table, const TableHeader& header) {
  std::string text = fmt::format("\n[[{}]]\n", table);
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) text += pair_text(key, value) + '\n';
  };
  add("file", header.file);
  add("symbol", header.symbol);
  add("compiler", header.compiler);
  add("flags", header.flags);
  add(header.layer == Layer::kModel ? "isa" : "fingerprint", header.fingerprint);
  return text;
}

/// Takes the keys of one table, and names the line of whatever is wrong with them.
class Keys {
 public:
  Keys(const toml::node& node, const std::filesystem::path& file) : node_(node), file_(file) {
    if (!node.is_table()) fail(node, "expected a table of keys here");
  }

  template <typename T>
  T optional(std::string_view key, const char* kind) {
    const toml::node* value = take(key);
    if (value == nullptr) return {};
    const std::optional<T> exact = value->value_exact<T>();
    if (!exact) fail(*value, fmt::format("{} takes {}", key, kind));
    return *exact;
  }

  std::string optional_text(std::string_view key) {
    return optional<std::string>(key, "text in quotes");
  }

  std::string text(std::string_view key) {
    std::string found = optional_text(key);
    if (found.empty()) missing_ = key;
    return found;
  }

  int number(std::string_view key) {
    if (take(key) == nullptr) missing_ = key;
    const auto value = optional<std::int64_t>(key, "a whole number");
    if (!std::in_range<int>(value)) fail(fmt::format("{} is far too large", key));
    return static_cast<int>(value);
  }

  /// One value counts as a list of one.
  template <typename T>
  std::vector<T> list(std::string_view key, const char* kind) {
    const toml::node* value = take(key);
    std::vector<T> all;
    if (value == nullptr) {
      missing_ = key;
      return all;
    }
    const auto add = [&](const toml::node& item) {
      const std::optional<T> read = item.value<T>();
      if (!read) fail(item, fmt::format("{} takes {}", key, kind));
      all.push_back(*read);
    };
    if (const toml::array* items = value->as_array()) {
      std::for_each(items->begin(), items->end(), add);
    } else {
      add(*value);
    }
    return all;
  }

  std::vector<Keys> tables(std::string_view key) {
    const toml::node* value = take(key);
    if (value == nullptr) return {};
    if (!value->is_array())
      fail(*value, fmt::format("{0} takes a list of tables, as in [[{0}]]", key));
    std::vector<Keys> all;
    for (const toml::node& item : *value->as_array()) all.emplace_back(item, file_);
    return all;
  }

  /// A misspelled key is also a missing one, and is the better clue.
  void check() const {
    for (const auto& [key, value] : *node_.as_table()) {
      if (!taken_.contains(key.str())) fail(value, fmt::format("unknown key '{}'", key.str()));
    }
    if (!missing_.empty()) fail(fmt::format("{} is missing", missing_));
  }

  [[noreturn]] void fail(const std::string& cause) const { fail(node_, cause); }

 private:
  const toml::node* take(std::string_view key) {
    taken_.insert(key);
    return node_.as_table()->get(key);
  }

  [[noreturn]] void fail(const toml::node& place, const std::string& cause) const {
    throw Error("{}:{}: {}", file_.string(), place.source().begin.line, cause);
  }

  const toml::node& node_;
  const std::filesystem::path& file_;
  std::set<std::string_view> taken_;
  std::string_view missing_;
};

TableHeader read_header(Keys& keys, Layer layer) {
  if (layer == Layer::kModel) return {.fingerprint = keys.text("isa")};
  const bool is_file = layer == Layer::kFile;
  return {.layer = layer,
          .file = is_file ? keys.text("file") : keys.optional_text("file"),
          .symbol = is_file ? "" : keys.text("symbol"),
          .compiler = keys.text("compiler"),
          .flags = flags_key_of_text(keys.text("flags")),
          .fingerprint = keys.text("fingerprint")};
}

void require_fingerprint(const Keys& keys, const std::string& fingerprint) {
  if (fingerprint.find_first_not_of("0123456789abcdef") != std::string::npos)
    keys.fail("fingerprint takes the digits 0 to 9 and a to f, as truecost wrote them");
}

/// Any of these would match no compile, and so be left out in silence.
void check_header(const Keys& keys, const TableHeader& header, bool has_entries) {
  if (!has_entries) keys.fail("this table has no settings; the file may be cut off");
  if (header.layer == Layer::kModel) return;
  if (header.compiler != "clang" && header.compiler != "flang" &&
      !(header.compiler.starts_with("rustc ") && header.compiler.ends_with(" with clang")))
    keys.fail(R"(compiler takes "clang", "flang" or "rustc VERSION with clang")");
  if (header.file.find('/') != std::string::npos)
    keys.fail(fmt::format("file takes a name without its folder, not '{}'", header.file));
  require_fingerprint(keys, header.fingerprint);
}

TunedWorkload read_workload(Keys& keys) {
  TunedWorkload workload{.start = keys.optional_text("start"),
                         .runs = keys.list<std::string>("run", "commands in quotes"),
                         .metric = keys.text("metric")};
  const auto speedup = keys.list<double>("speedup", "a number");
  const auto interval = keys.list<double>("interval", "two numbers");
  keys.check();
  if (speedup.size() != 1 || interval.size() != 2)
    keys.fail("speedup takes one number, and interval two");
  workload.speedup = speedup[0];
  workload.low = interval[0];
  workload.high = interval[1];
  return workload;
}

toml::table read_whole_plan(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  const bool promises_end = text.find(kPromiseOfEnd) != std::string::npos;
  if (text.empty() || (promises_end && text.find(kEnd) == std::string::npos)) {
    throw Error("{} is cut off: {}. Take it from version control again", file.string(),
                text.empty() ? "it is empty" : fmt::format("it lacks its last line, '{}'", kEnd));
  }
  return parse_toml(text, file,
                    promises_end ? "Take it from version control again."
                                 : "If it is a plan file, it may be cut off.");
}

using PlansByWay = std::map<std::pair<std::string, std::string>, Plan>;

void read_profile(Keys& keys, PlansByWay& plans) {
  const std::string file = keys.text("file");
  const std::string compiler = keys.text("compiler");
  Plan& plan = plans[{compiler, flags_key_of_text(keys.text("flags"))}];
  std::vector<Keys> functions = keys.tables("functions");
  keys.check();
  check_header(keys, {.layer = Layer::kFile, .file = file, .compiler = compiler},
               !functions.empty());
  for (Keys& function : functions) {
    const OverrideKey key{
        .unit = file,
        .function = function.text("symbol"),
        .fingerprint = function.text("fingerprint"),
        .knob = knob::kProfileCounts,
        .fp_as_flags_allow = function.optional<bool>("fp_as_flags_allow", "true or false"),
        .counts = function.text("counts")};
    function.check();
    require_fingerprint(function, key.fingerprint);
    try {
      check_override(key, 1);
    } catch (const Error& mistake) {
      function.fail(mistake.what());
    }
    const auto next = plan.lower_bound(
        {.unit = file, .function = key.function, .fingerprint = key.fingerprint, .knob = key.knob});
    if (next != plan.end() && next->first.knob == key.knob &&
        applies(next->first, file, key.function, key.fingerprint))
      function.fail(key.function + " has counts twice for the same code");
    plan.emplace(key, 1);
  }
}

void read_setting(Keys& keys, const TableHeader& header, Plan& plan) {
  const std::string knob = keys.text("knob");
  OverrideKey key{.layer = header.layer,
                  .unit = header.file,
                  .function = header.symbol,
                  .fingerprint = header.fingerprint,
                  .site = keys.optional_text("site"),
                  .match = {keys.optional_text("transform"), keys.optional_text("op"),
                            keys.optional_text("type")},
                  .fp_as_flags_allow = header.layer != Layer::kModel &&
                                       keys.optional<bool>("fp_as_flags_allow", "true or false")};
  const std::string when = keys.optional_text("when");
  const int value = keys.number("value");
  keys.check();
  try {
    key.knob = knob_named(knob);
    key.when = parse_condition(when);
    check_override(key, value);
  } catch (const Error& mistake) {
    keys.fail(mistake.what());
  }
  if (!plan.emplace(key, value).second) keys.fail(knob + " is set twice for the same code");
}

}  // namespace

std::string plan_file_text(const PlanSet& set) {
  std::map<TableHeader, std::string> tables;
  std::map<TableHeader, std::string> profiles;
  const auto add = [&](const Plan& plan, const std::string& compiler, const std::string& flags) {
    for (const auto& [key, value] : plan) {
      if (!key.counts.empty()) {
        profiles[{Layer::kFile, key.unit, "", compiler, flags}] += counts_line(key);
        continue;
      }
      tables[{key.layer, key.unit, key.function, compiler, flags, key.fingerprint}] +=
          setting_text(key, value);
    }
  };
  add(set.model, "", "");
  for (const CompilePlans& plans : set.compiles) add(plans.plan, plans.compiler, plans.flags);

  std::string text =
      fmt::format("# A plan, written by truecost. {}\nformat = {}\n{}\n{}\n{}\n", kPromiseOfEnd,
                  kFormat, pair_text("target", set.target), pair_text("llvm", set.llvm_version),
                  pair_text("plugin", set.plugin_version));
  for (const TunedWorkload& workload : set.workloads) text += workload_text(workload);
  for (const auto& [header, settings] : tables) {
    text +=
        fmt::format("{}set = [\n{}]\n", header_text(table_name(header.layer), header), settings);
  }
  for (const auto& [header, functions] : profiles)
    text += fmt::format("{}functions = [\n{}]\n", header_text("profile", header), functions);
  return fmt::format("{}\n{}\n", text, kEnd);
}

PlanSet read_plan_file(const std::filesystem::path& file) {
  const toml::table root = read_whole_plan(file);
  Keys top(root, file);
  if (!root.contains("format"))
    top.fail("format is missing, so this is no plan file, or one that is cut off");
  if (const int format = top.number("format"); format != kFormat) {
    top.fail(fmt::format("it has format {}, and this truecost reads {}; upgrade truecost", format,
                         kFormat));
  }
  PlanSet set{.target = top.text("target"),
              .llvm_version = top.text("llvm"),
              .plugin_version = top.text("plugin")};

  PlansByWay plans;
  for (const Layer layer : kLayers) {
    for (Keys& keys : top.tables(table_name(layer))) {
      const TableHeader header = read_header(keys, layer);
      std::vector<Keys> settings = keys.tables("set");
      keys.check();
      check_header(keys, header, !settings.empty());
      for (Keys& setting : settings)
        read_setting(setting, header, plans[{header.compiler, header.flags}]);
    }
  }
  for (Keys& keys : top.tables("profile")) read_profile(keys, plans);
  for (Keys& keys : top.tables("workload")) set.workloads.push_back(read_workload(keys));
  top.check();
  for (const auto& [way, plan] : plans) {
    if (way.first.empty()) {
      set.model = plan;
    } else {
      set.compiles.push_back({way.first, way.second, plan});
    }
  }
  return set;
}

}  // namespace truecost
