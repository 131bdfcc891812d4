#include "daemon/trial/explanation.h"

#include <algorithm>
#include <set>

#include "daemon/binary/hot_loop.h"
#include "daemon/trial/decision_pairs.h"
#include "proto/marshal/plan_messages.h"
#include "support/locations.h"
#include "support/printable.h"

namespace truecost {
namespace {

// Each takes two runs of the disassembler.
constexpr int kMostListings = 16;
constexpr Seconds kTimeToDisassemble{20};

/// One hot function in one build.
class Subject {
 public:
  Subject(const Program& program, LineTables& tables, const Region& region, std::size_t index)
      : lines_(tables.of(region.image)),
        image_(program.snapshot->copy_of(region.image)),
        samples_(program.samples[index]),
        log_(program.logs[index].empty() ? v1::FunctionLog::default_instance()
                                         : program.logs[index].front()) {
    for (const Symbol& symbol : program.snapshot->images().at(region.image).functions()) {
      if (symbol.name == region.symbol && symbol.unit == region.local_unit) symbol_ = symbol;
    }
  }

  [[nodiscard]] const v1::FunctionLog& log() const { return log_; }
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
  [[nodiscard]] std::vector<std::string> loop(const JobContext& job,
                                              const std::vector<SourceLine>& wanted) const {
    constexpr double kWeightElsewhere = 0.01;
    if (bytes() == 0) return {};
    std::map<std::uint64_t, double> weights;
    for (const auto& [offset, count] : samples_) {
      const std::vector<SourceLine> frames = lines_.at(offset);
      const bool is_wanted = std::ranges::find_first_of(frames, wanted) != frames.end();
      weights[offset - symbol_.file_offset] = count * (is_wanted ? 1 : kWeightElsewhere);
    }
    const Completion done =
        run_command({.text = fmt::format(
                         "exec {} -d --no-show-raw-insn --start-address={} --stop-address={} {}",
                         shell_word(llvm_tool("llvm-objdump")), symbol_.address,
                         symbol_.address + symbol_.size, shell_word(image_)),
                     .time_limit = kTimeToDisassemble},
                    job.stop);
    return hot_loop(printable(done.standard_output), weights);
  }

 private:
  const SourceLines& lines_;
  std::filesystem::path image_;
  const std::map<std::uint64_t, std::uint32_t>& samples_;
  const v1::FunctionLog& log_;
  Symbol symbol_;
};

/// Its own, its file's, and those of the callees that it inlines.
void add_settings(const v1::Plan& plan, const Subject& before, const Subject& after,
                  v1::HotFunction& function) {
  std::set<std::pair<std::string, std::string>> offered;
  for (const Subject* subject : {&before, &after}) {
    for (const v1::Option& option : subject->log().options())
      offered.emplace(option.override().function(), option.override().knob());
  }
  std::set<OverrideKey> listed;
  for (v1::Override setting : plan.overrides()) {
    setting.clear_fingerprint();
    if ((setting.function().empty() || setting.function() == function.symbol() ||
         offered.contains({setting.function(), setting.knob()})) &&
        (setting.unit().empty() || setting.unit() == function.unit()) &&
        listed.insert(to_key(setting)).second) {
      *function.add_settings() = std::move(setting);
    }
  }
}

/// A macro's value ends up in the code.
bool defines_secret(const JobContext& job, const CompileUnit& unit) {
  bool is_value = false;
  for (const std::string& word : unit.report().arguments()) {
    if ((is_value || word.starts_with("-D")) && job.secrets.hide(word) != word) return true;
    is_value = word == "-D";
  }
  return false;
}

}  // namespace

void explain_functions(JobContext& job, const std::vector<Region>& regions, const Program& before,
                       const Program& after, v1::TuneResult& result) {
  LineTables old_tables(*before.snapshot);
  LineTables new_tables(*after.snapshot);
  std::vector<v1::Evidence> listings;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const Subject old(before, old_tables, regions[index], index);
    const Subject now(after, &before == &after ? old_tables : new_tables, regions[index], index);
    v1::HotFunction& function = *result.mutable_functions(static_cast<int>(index));
    const v1::SourceLine& start = old.log().start();
    function.set_file(start.line() == 0 ? function.unit() : start.file());
    function.set_line(start.line());
    function.set_bytes_before(old.bytes());
    function.set_bytes_after(now.bytes());
    function.set_changed(before.codes[index] != after.codes[index] || old.bytes() != now.bytes());
    for (v1::DecisionPair& pair : pair_decisions(old.log(), now.log(), old.samples_by_line())) {
      *function.add_decisions() = std::move(pair);
    }
    if (!function.changed()) continue;
    add_settings(result.plan(), old, now, function);
    if (listings.size() == kMostListings) continue;

    std::vector<SourceLine> changed_lines;
    if (!function.decisions().empty() &&
        function.decisions(0).llvm() != function.decisions(0).ours()) {
      changed_lines = lines_of_site(old.log(), function.decisions(0).site());
    }
    v1::Evidence& listing = listings.emplace_back();
    listing.set_unit(function.unit());
    listing.set_symbol(function.symbol());
    for (const std::string& line : old.loop(job, changed_lines)) listing.add_loop_before(line);
    for (const std::string& line : now.loop(job, changed_lines)) listing.add_loop_after(line);
  }
  job.store.add_evidence(job.id, listings);
}

void keep_code(JobContext& job, UserBuild& builder, const std::vector<const v1::Plan*>& plans) {
  std::set<OverrideKey> places;
  for (const v1::Plan* plan : plans) {
    for (const v1::Override& setting : plan->overrides()) {
      places.insert(
          {.layer = to_key(setting).layer, .unit = setting.unit(), .function = setting.function()});
    }
  }
  std::map<std::pair<std::string, std::string>, v1::Evidence> kept;
  for (const OverrideKey& place : places) {
    const auto holder = std::ranges::find_if(builder.units(), [&](const auto& entry) {
      return !entry.second.bind({{place, 0}}, /*fp_as_flags_allow=*/false).empty();
    });
    if (holder == builder.units().end()) continue;
    const CompileUnit& unit = holder->second;
    const std::string source = unit.source_of(place.function, place.unit);
    // A template's own entry says which file has a copy of it.
    kept[{source, place.function}].set_symbol(place.function);
    v1::Evidence& file = kept[{source, ""}];
    if (!file.compiler().empty()) continue;
    file.set_compiler(unit.compile().compiler());
    *file.mutable_flags() = unit.compile().codegen_flags();
    *file.mutable_model() = builder.over_model({}, unit.compile());
    if (!defines_secret(job, unit)) file.set_bitcode(unit.bitcode_of(source));
  }
  std::vector<v1::Evidence> all;
  for (auto& [key, evidence] : kept) all.emplace_back(std::move(evidence)).set_unit(key.first);
  job.store.add_evidence(job.id, all);
}

}  // namespace truecost
