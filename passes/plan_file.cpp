#include "passes/plan_file.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <tuple>

namespace truecost::passes {
namespace {

namespace json = llvm::json;

constexpr int kFormatVersion = 1;
constexpr std::array<llvm::StringLiteral, 3> kLayerNames = {"LAYER_MODEL", "LAYER_FILE",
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
  void read(llvm::StringRef name, T& into) {
    const json::Value value = take(name, nullptr);
    json::Path::Root root;
    if (value.kind() != json::Value::Null && !json::fromJSON(value, into, root)) {
      problem_ = llvm::formatv("'{0}' has the wrong type", name);
    }
  }

  json::Value take(llvm::StringRef name, json::Value absent) {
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

llvm::Error check_against_catalogue(const Override& entry, std::int64_t value) {
  const Knob& knob = *entry.knob;
  if (value < knob.min || value > knob.max) {
    return problem("{0} takes {1} to {2}, not {3}", knob.name, knob.min, knob.max, value);
  }
  if (knob.power_of_two && !std::has_single_bit(static_cast<std::uint64_t>(value))) {
    return problem("{0} takes a power of two, not {1}", knob.name, value);
  }
  if (entry.function.empty() == (entry.layer == Layer::kFunction)) {
    return problem("a function is named in LAYER_FUNCTION, and only there");
  }
  if (knob.scope == Scope::kFile && entry.layer == Layer::kFunction) {
    return problem("{0} can only be set for a whole file", knob.name);
  }
  if (!entry.site.empty() && (knob.scope != Scope::kSite || entry.layer != Layer::kFunction)) {
    return problem("{0} takes no site here", knob.name);
  }
  if (!knob.is_cost && entry.match != CostMatch{}) {
    return problem("{0} is not a cost, and takes no match", knob.name);
  }
  if (!entry.match.transform.empty() && find_transform(entry.match.transform) == nullptr) {
    return problem("unknown transform '{0}'", entry.match.transform);
  }
  return llvm::Error::success();
}

llvm::Expected<Override> parse_override(const json::Value& message) {
  Override entry;
  std::string layer;
  std::string knob;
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
  Fields match(fields.take("match", json::Object()));
  match.read("transform", entry.match.transform);
  match.read("op", entry.match.op);
  match.read("type", entry.match.type);
  if (llvm::Error error = fields.check()) return error;
  if (llvm::Error error = match.check()) return error;

  const auto* named = std::ranges::find(kLayerNames, llvm::StringRef(layer));
  if (named == kLayerNames.end()) return problem("unknown layer '{0}'", layer);
  entry.layer = static_cast<Layer>(named - kLayerNames.begin() + 1);
  entry.knob = find_knob(knob);
  if (entry.knob == nullptr) return problem("unknown knob '{0}'", knob);
  if (llvm::Error error = check_against_catalogue(entry, value)) return error;
  entry.value = static_cast<int>(value);
  return entry;
}

auto precedence(const Override& entry) {
  const CostMatch& match = entry.match;
  const int fields = !match.transform.empty() + !match.op.empty() + !match.type.empty();
  const bool broad_type = match.type.empty() || match.type == "vector" || match.type == "scalar";
  return std::tuple(entry.layer, !entry.site.empty(), fields, !broad_type, match.type != "mask",
                    !entry.unit.empty());
}

}  // namespace

llvm::Expected<PlanFile> parse_plan(llvm::StringRef text) {
  llvm::Expected<json::Value> message = json::parse(text);
  if (!message) return problem("not JSON: {0}", llvm::toString(message.takeError()));

  PlanFile plan;
  std::int64_t version = 0;
  Fields fields(*message);
  fields.read("format_version", version);
  fields.read("watch", plan.watch);
  const json::Value overrides = fields.take("overrides", json::Array());
  if (version != kFormatVersion) {
    return problem("format_version is {0}, and this plugin reads {1}", version, kFormatVersion);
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

std::string plan_text(llvm::ArrayRef<const Override*> overrides) {
  json::Array list;
  for (const Override* entry : overrides) list.push_back(to_json(*entry));
  return llvm::formatv("{0}", json::Value(json::Object{{"format_version", kFormatVersion},
                                                       {"overrides", std::move(list)}}));
}

llvm::Expected<PlanFile> read_plan(llvm::StringRef path) {
  if (path.starts_with("{")) return parse_plan(path);
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return problem("cannot read the plan {0}: {1}", path, file.getError().message());
  llvm::Expected<PlanFile> plan = parse_plan((*file)->getBuffer());
  if (!plan) return problem("bad plan {0}: {1}", path, llvm::toString(plan.takeError()));
  return plan;
}

json::Object to_json(const Override& entry) {
  const auto add = [](json::Object& object, llvm::StringLiteral name, const std::string& text) {
    if (!text.empty()) object[name] = json::isUTF8(text) ? text : json::fixUTF8(text);
  };
  json::Object match;
  add(match, "transform", entry.match.transform);
  add(match, "op", entry.match.op);
  add(match, "type", entry.match.type);

  json::Object object{{"layer", kLayerNames.at(static_cast<int>(entry.layer) - 1)},
                      {"knob", std::string(entry.knob->name)}};
  add(object, "unit", entry.unit);
  add(object, "function", entry.function);
  add(object, "fingerprint", entry.fingerprint);
  add(object, "site", entry.site);
  if (!match.empty()) object["match"] = std::move(match);
  if (entry.value != 0) object["value"] = entry.value;
  if (entry.fp_as_flags_allow) object["fp_as_flags_allow"] = true;
  return object;
}

}  // namespace truecost::passes
