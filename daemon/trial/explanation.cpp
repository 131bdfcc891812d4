#include "daemon/trial/explanation.h"

#include <algorithm>
#include <set>

#include "daemon/binary/hot_loop.h"
#include "daemon/trial/decision_pairs.h"
#include "models/plan/knobs.h"

namespace truecost {
namespace {

constexpr int kMostListings = 16;

/// One hot function in one build.
class BuiltFunction {
 public:
  BuiltFunction(const Program& program, LineTables& tables, const Region& region, std::size_t index)
      : lines_(tables.of(region.image)),
        image_(program.snapshot->copy_of(region.image)),
        samples_(program.samples[index]),
        log_(program.logs[index].empty() ? FunctionLog() : program.logs[index].front()) {
    for (const Symbol& symbol : program.snapshot->images().at(region.image).functions()) {
      if (symbol.name == region.symbol && symbol.unit == region.local_unit) symbol_ = symbol;
    }
  }

  [[nodiscard]] const FunctionLog& log() const { return log_; }
  /// 0 where it was inlined into all its callers.
  [[nodiscard]] std::uint64_t bytes() const { return symbol_.size; }

  [[nodiscard]] std::map<SourceLine, double> samples_by_line() const {
    std::map<SourceLine, double> counts;
    for (const auto& [offset, count] : samples_) {
      for (const SourceLine& frame : lines_.at(offset)) counts[frame] += count;
    }
    return counts;
  }

  /// Of several hot loops, it takes one in `wanted`.
  [[nodiscard]] std::vector<std::string> loop(const std::vector<SourceLine>& wanted) const {
    constexpr double kWeightElsewhere = 0.01;
    if (bytes() == 0) return {};
    std::map<std::uint64_t, double> weights;
    for (const auto& [offset, count] : samples_) {
      const std::vector<SourceLine> frames = lines_.at(offset);
      const bool is_wanted = std::ranges::find_first_of(frames, wanted) != frames.end();
      weights[offset - symbol_.file_offset] = count * (is_wanted ? 1 : kWeightElsewhere);
    }
    return hot_loop(image_, symbol_, weights);
  }

 private:
  const SourceLines& lines_;
  std::filesystem::path image_;
  const std::map<std::uint64_t, std::uint32_t>& samples_;
  FunctionLog log_;
  Symbol symbol_;
};

/// Its own, its file's, and those of the callees that it inlines.
void add_settings(const Plan& plan, const BuiltFunction& before, const BuiltFunction& after,
                  HotFunction& function) {
  std::set<std::pair<std::string, KnobId>> offered;
  for (const BuiltFunction* built : {&before, &after}) {
    for (const Offer& offer : built->log().offers)
      offered.emplace(offer.key.function, offer.key.knob);
  }
  std::set<OverrideKey> listed;
  for (const auto& [key, value] : plan) {
    if (!key.counts.empty() || key.knob == knob::kRustWholeProgram) continue;
    Override setting{key, value};
    setting.fingerprint.clear();
    if ((key.function.empty() || key.function == function.symbol ||
         offered.contains({key.function, key.knob})) &&
        (key.unit.empty() || key.unit == function.unit) && listed.insert(setting).second) {
      function.settings.push_back(std::move(setting));
    }
  }
}

/// A macro's value ends up in the code.
bool defines_secret(const JobContext& job, const CompileUnit& unit) {
  bool is_value = false;
  for (const std::string& word : unit.report().arguments) {
    if ((is_value || word.starts_with("-D")) && job.secrets.hide(word) != word) return true;
    is_value = word == "-D";
  }
  return false;
}

}  // namespace

void explain_functions(JobContext& job, const std::vector<Region>& regions, const Program& before,
                       const Program& after, TuneResult& result) {
  LineTables old_tables(*before.snapshot);
  LineTables new_tables(*after.snapshot);
  std::vector<Evidence> listings;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const BuiltFunction old(before, old_tables, regions[index], index);
    const BuiltFunction now(after, &before == &after ? old_tables : new_tables, regions[index],
                            index);
    HotFunction& function = result.functions[index];
    const SourceLine& start = old.log().start;
    function.file = start.line == 0 ? function.unit : start.file;
    function.line = start.line;
    function.bytes_before = old.bytes();
    function.bytes_after = now.bytes();
    function.changed = before.codes[index] != after.codes[index] || old.bytes() != now.bytes();
    function.decisions = pair_decisions(old.log(), now.log(), old.samples_by_line());
    function.rules = now.log().rules;
    if (!function.changed) continue;
    add_settings(result.plan, old, now, function);
    if (listings.size() == kMostListings) continue;

    std::vector<SourceLine> changed_lines;
    if (!function.decisions.empty() && function.decisions[0].llvm != function.decisions[0].ours) {
      changed_lines = lines_of_site(old.log(), function.decisions[0].site);
    }
    listings.push_back({.unit = function.unit,
                        .symbol = function.symbol,
                        .loop_before = old.loop(changed_lines),
                        .loop_after = now.loop(changed_lines)});
  }
  job.store.add_evidence(job.id, listings);
}

void keep_code(JobContext& job, UserBuild& builder, const std::vector<const Plan*>& plans,
               const Plan& baseline) {
  std::set<OverrideKey> places;
  for (const Plan* plan : plans) {
    for (const auto& [key, value] : *plan) {
      places.insert(
          key.counts.empty()
              ? OverrideKey{.layer = key.layer, .unit = key.unit, .function = key.function}
              : OverrideKey{.layer = Layer::kFile, .unit = key.unit});
    }
  }
  std::map<std::pair<std::string, std::string>, Evidence> kept;
  for (const OverrideKey& place : places) {
    const auto holder = std::ranges::find_if(builder.units(), [&](const auto& entry) {
      return !entry.second.bind({{place, 0}}, /*fp_as_flags_allow=*/false).empty();
    });
    if (holder == builder.units().end()) continue;
    const CompileUnit& unit = holder->second;
    const std::string source = unit.source_of(place.function, place.unit);
    // A template's own entry says which file has a copy of it.
    kept[{source, place.function}].symbol = place.function;
    Evidence& file = kept[{source, ""}];
    if (!file.compiler.empty()) continue;
    file.compiler = unit.compile().compiler;
    file.flags = unit.compile().codegen_flags;
    file.model = builder.setting().model(unit.compile());
    file.model.merge(unit.bind(baseline, job.spec.fp_as_flags_allow));
    if (!defines_secret(job, unit)) file.bitcode = unit.bitcode_of(source);
  }
  std::vector<Evidence> all;
  for (auto& [key, evidence] : kept) all.emplace_back(std::move(evidence)).unit = key.first;
  job.store.add_evidence(job.id, all);
}

}  // namespace truecost
