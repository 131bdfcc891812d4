#include "passes/plan/plan_file.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <tuple>

#include "support/error.h"

namespace truecost::passes {
namespace {

namespace json = llvm::json;

constexpr std::array<StringLiteral, 3> kLayerNames = {"LAYER_MODEL", "LAYER_FILE",
                                                      "LAYER_FUNCTION"};

template <typename... Values>
llvm::Error problem(const char* format, Values&&... values) {
  return llvm::createStringError(llvm::formatv(format, std::forward<Values>(values)...).str());
}

/// Reads the fields of one message, and keeps the first thing that is wrong with them.
class Fields {
 public:
  explicit Fields(const json::Value& message) {
    if (const json::Object* object = message.getAsObject()) {
      unread_ = *object;
    } else {
      problem_ = "expected a JSON object";
    }
  }

  template <typename T>
  void read(StringRef name, T& into) {
    const json::Value value = take(name, nullptr);
    json::Path::Root root;
    if (value.kind() != json::Value::Null && !json::fromJSON(value, into, root)) {
      problem_ = llvm::formatv("'{0}' has the wrong type", name);
    }
  }

  json::Value take(StringRef name, json::Value absent) {
    const auto found = unread_.find(name);
    if (found == unread_.end()) return absent;
    json::Value value = std::move(found->second);
    unread_.erase(found);
    return value;
  }

  llvm::Error check() const {
    if (!problem_.empty()) return llvm::createStringError(problem_);
    // A misspelled field would otherwise widen the override to everything.
    if (!unread_.empty()) return problem("unknown field '{0}'", unread_.begin()->first.str());
    return llvm::Error::success();
  }

 private:
  json::Object unread_;
  std::string problem_;
};

llvm::Expected<Override> parse_override(const json::Value& message) {
  Override entry;
  std::string layer;
  std::string knob;
  std::string when;
  std::int64_t value = 0;
  Fields fields(message);
  fields.read("layer", layer);
  fields.read("unit", entry.unit);
  fields.read("function", entry.function);
  fields.read("fingerprint", entry.fingerprint);
  fields.read("site", entry.site);
  fields.read("knob", knob);
  fields.read("value", value);
  fields.read("fp_as_flags_allow", entry.fp_as_flags_allow);
  fields.read("counts", entry.counts);
  fields.read("when", when);
  Fields match(fields.take("match", json::Object()));
  match.read("transform", entry.match.transform);
  match.read("op", entry.match.op);
  match.read("type", entry.match.type);
  if (llvm::Error error = fields.check()) return error;
  if (llvm::Error error = match.check()) return error;

  const auto* named = std::ranges::find(kLayerNames, StringRef(layer));
  if (named == kLayerNames.end()) return problem("unknown layer '{0}'", layer);
  entry.layer = static_cast<Layer>(named - kLayerNames.begin() + 1);
  entry.value = static_cast<int>(std::clamp<std::int64_t>(value, INT_MIN, INT_MAX));
  // LLVM is built without exceptions, so none may leave this function.
  try {
    entry.knob = knob_named(knob);
    entry.when = parse_condition(when);
    check_override(entry, entry.value);
  } catch (const Error& error) {
    return llvm::createStringError(llvm::Twine(error.what()));
  }
  return entry;
}

auto precedence(const Override& entry) {
  const CostMatch& match = entry.match;
  const int fields = !match.transform.empty() + !match.op.empty() + !match.type.empty();
  const bool broad_type = match.type.empty() || match.type == "vector" || match.type == "scalar";
  return std::tuple(entry.layer, !entry.site.empty(), fields, !broad_type, match.type != "mask",
                    !entry.unit.empty(), entry.when.bounds.size());
}

}  // namespace

llvm::Expected<PlanFile> parse_plan(StringRef text) {
  llvm::Expected<json::Value> message = json::parse(text);
  if (!message) return problem("not JSON: {0}", llvm::toString(message.takeError()));

  PlanFile plan;
  std::int64_t version = 0;
  Fields fields(*message);
  fields.read("format_version", version);
  fields.read("watch", plan.watch);
  const json::Value overrides = fields.take("overrides", json::Array());
  if (version != kPlanFormatVersion) {
    return problem("format_version is {0}, and this plugin reads {1}", version, kPlanFormatVersion);
  }
  if (llvm::Error error = fields.check()) return error;
  if (overrides.getAsArray() == nullptr) return problem("'overrides' has the wrong type");

  // Among equals it keeps the file's order.
  std::multimap<decltype(precedence({})), Override, std::greater<>> ordered;
  for (const json::Value& item : *overrides.getAsArray()) {
    llvm::Expected<Override> entry = parse_override(item);
    if (!entry) {
      return problem("override {0}: {1}", ordered.size() + 1, llvm::toString(entry.takeError()));
    }
    ordered.emplace(precedence(*entry), *entry);
  }
  llvm::append_range(plan.overrides, llvm::make_second_range(ordered));
  return plan;
}

std::string plan_text(ArrayRef<const Override*> overrides) {
  json::Array list;
  for (const Override* entry : overrides) list.push_back(to_json(*entry, entry->value));
  return llvm::formatv("{0}", json::Value(json::Object{{"format_version", kPlanFormatVersion},
                                                       {"overrides", std::move(list)}}));
}

llvm::Expected<PlanFile> read_plan(StringRef path) {
  if (path.starts_with("{")) return parse_plan(path);
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return problem("cannot read the plan {0}: {1}", path, file.getError().message());
  llvm::Expected<PlanFile> plan = parse_plan((*file)->getBuffer());
  if (!plan) return problem("bad plan {0}: {1}", path, llvm::toString(plan.takeError()));
  return plan;
}

json::Object to_json(const OverrideKey& key, int value) {
  const auto add = [](json::Object& object, StringLiteral name, const std::string& text) {
    if (!text.empty()) object[name] = as_utf8(text);
  };
  json::Object match;
  add(match, "transform", key.match.transform);
  add(match, "op", key.match.op);
  add(match, "type", key.match.type);

  json::Object object{{"layer", kLayerNames.at(static_cast<int>(key.layer) - 1)},
                      {"knob", std::string(key.knob->name)}};
  add(object, "unit", key.unit);
  add(object, "function", key.function);
  add(object, "fingerprint", key.fingerprint);
  add(object, "site", key.site);
  add(object, "counts", key.counts);
  add(object, "when", to_text(key.when));
  if (!match.empty()) object["match"] = std::move(match);
  if (value != 0) object["value"] = value;
  if (key.fp_as_flags_allow) object["fp_as_flags_allow"] = true;
  return object;
}

}  // namespace truecost::passes
