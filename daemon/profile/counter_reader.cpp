#include "daemon/profile/counter_reader.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <numeric>
#include <ranges>

#include "models/analysis/flow.h"
#include "models/plan/knobs.h"
#include "support/error.h"
#include "support/files.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

// As in LLVM: of all blocks that ran, the hot ones make up this share.
constexpr double kHotShare = 0.99;
// Of a hot count. A function with no block above this gains nothing, and would only go stale.
constexpr double kLeastWarmth = 1.0 / 16;
constexpr double kLeastValueShare = 0.03;
constexpr std::size_t kMostValues = 6;

double sum_of(const auto& numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }

std::uint64_t whole(double count) {
  return std::llround(std::min(count, static_cast<double>(Counts::kMost)));
}

/// A power of two, so that a slightly different run seldom changes every line of a plan.
std::uint64_t hot_count(std::vector<double> blocks) {
  std::ranges::sort(blocks, std::greater());
  double left = kHotShare * sum_of(blocks);
  const auto last =
      std::ranges::find_if(blocks, [&](double count) { return (left -= count) <= 0; });
  return last == blocks.end() ? 1 : std::bit_floor(std::max<std::uint64_t>(whole(*last), 1));
}

/// Empty where no value stands out.
Counts::Ways commonest(const std::map<std::string, double>& values) {
  const double total = sum_of(values | std::views::values);
  std::multimap<double, std::string, std::greater<>> ranked;
  for (const auto& [value, count] : values) {
    if (value != Counts::kOthers && count >= kLeastValueShare * total) ranked.emplace(count, value);
  }
  Counts::Ways ways;
  double left = total;
  for (const auto& [count, value] : ranked | std::views::take(kMostValues)) {
    ways.push_back({value, whole(count)});
    left -= count;
  }
  if (!ways.empty() && left >= 1) ways.push_back({std::string(Counts::kOthers), whole(left)});
  return ways;
}

/// A function that inlines a counted one needs counts of its own, or those would be lost.
std::vector<bool> with_callers(const CounterLayout& layout, std::vector<bool> chosen) {
  std::vector<std::vector<unsigned>> callers(chosen.size());
  std::vector<unsigned> pending;
  for (unsigned index = 0; index < chosen.size(); ++index) {
    for (const unsigned callee : layout.functions[index].callees)
      callers.at(callee).push_back(index);
    if (chosen[index]) pending.push_back(index);
  }
  for (std::size_t next = 0; next < pending.size(); ++next) {
    for (const unsigned caller : callers[pending[next]]) {
      if (!chosen[caller]) pending.push_back(caller);
      chosen[caller] = true;
    }
  }
  return chosen;
}

}  // namespace

void CounterReader::Tally::add(const Tally& other, double scale) {
  const auto add_to = [&](std::vector<double>& own, const std::vector<double>& more) {
    own.resize(std::max(own.size(), more.size()));
    for (std::size_t i = 0; i < more.size(); ++i) own[i] += scale * more[i];
  };
  add_to(blocks, other.blocks);
  for (const auto& [site, ways] : other.branches) add_to(branches[site], ways);
  for (const auto& [site, ways] : other.values) {
    for (const auto& [value, count] : ways) values[site][value] += scale * count;
  }
}

CounterReader::CounterReader(std::map<CompileKey, CompileUnit>& units) {
  for (auto& [key, unit] : units) {
    for (const UnitLog& log : unit.logs()) {
      if (!log.counters) continue;
      files_.push_back({&unit, fs::path(log.source).filename(), &*log.counters});
      for (const CounterLayout::Function& function : log.counters->functions) {
        const std::string& name = function.name;
        if (is_plain_value(name)) callees_by_tag_[XXH3_64bits(name.data(), name.size())] = name;
      }
    }
  }
}

Paths CounterReader::files() const {
  Paths all;
  for (const CountedFile& file : files_) all.insert(file.layout->file);
  return all;
}

void CounterReader::reset_files() const {
  for (const CountedFile& file : files_) {
    fs::remove(file.layout->file);
    // Written out, since a mapping of a file with holes fails at the first count on a full disk.
    write_atomically(file.layout->file, std::string(file.layout->bytes, '\0'));
  }
}

CounterReader::FunctionKey CounterReader::key_of(const CountedFile& file,
                                                 const CounterLayout::Function& function) {
  return {function.shared ? nullptr : &file, function.name, function.fingerprint};
}

CounterReader::Tally CounterReader::read(const CounterLayout::Function& function,
                                         std::span<const std::uint64_t> words) const {
  std::vector<FlowBlock> blocks;
  for (const CounterLayout::Block& block : function.blocks) {
    blocks.push_back({.successors = block.successors});
    if (block.counter) blocks.back().count = words[*block.counter];
  }
  solve_flow(blocks);
  Tally tally;
  for (const FlowBlock& block : blocks)
    tally.blocks.push_back(static_cast<double>(block.count.value_or(0)));
  for (const CounterLayout::Site& site : function.sites) {
    if (const auto table = site.callees ? site.callees : site.sizes) {
      auto& values = tally.values[site.number];
      auto left = static_cast<double>(words[*table]);
      for (std::uint64_t slot = *table + 1; slot < *table + (2UL * kValueSlots); slot += 2) {
        const auto callee = callees_by_tag_.find(words[slot]);
        if (words[slot + 1] == 0 || (site.callees && callee == callees_by_tag_.end())) continue;
        const double count = std::min(left, static_cast<double>(words[slot + 1]));
        values[site.callees ? callee->second : std::to_string(words[slot])] += count;
        left -= count;
      }
      values[std::string(Counts::kOthers)] = left;
    } else if (site.select) {
      const auto held = static_cast<double>(words[*site.select]);
      tally.branches[site.number] = {held, std::max(0.0, tally.blocks.at(site.block) - held)};
    } else {
      const std::vector<std::uint64_t>& taken = blocks.at(site.block).taken;
      tally.branches[site.number].assign(taken.begin(), taken.end());
    }
  }
  return tally;
}

void CounterReader::take_in(double weight) {
  Run run;
  double work = 0;
  for (const CountedFile& file : files_) {
    std::vector<std::uint64_t> words(file.layout->bytes / sizeof(std::uint64_t));
    if (!std::ifstream(file.layout->file, std::ios::binary)
             .read(reinterpret_cast<char*>(words.data()),
                   std::ssize(std::as_bytes(std::span(words)))))
      throw Error("the file of counters for {} is gone", file.source);
    for (const CounterLayout::Function& function : file.layout->functions) {
      const Tally tally = read(function, words);
      if (sum_of(tally.blocks) == 0) continue;
      work += sum_of(tally.blocks);
      run.tallies[key_of(file, function)].add(tally, 1);
    }
  }
  if (work == 0) return;
  run.worth = weight / work;
  runs_.push_back(std::move(run));
}

CounterReader::Tallies CounterReader::sum_of_runs() const {
  Tallies sum;
  for (const Run& run : runs_) {
    const double scale = run.worth / std::ranges::min_element(runs_, {}, &Run::worth)->worth;
    for (const auto& [key, tally] : run.tallies) sum[key].add(tally, scale);
  }
  return sum;
}

Counts CounterReader::counts_of(const Tally& tally, std::uint64_t hot) {
  Counts counts{.hot = hot, .calls = whole(tally.blocks.front())};
  for (const auto& [site, ways] : tally.branches) {
    if (sum_of(ways) == 0) continue;
    for (const double count : ways) counts.sites[site].push_back({.count = whole(count)});
  }
  for (const auto& [site, values] : tally.values) {
    if (sum_of(values | std::views::values) < kLeastWarmth * static_cast<double>(hot)) continue;
    if (Counts::Ways ways = commonest(values); !ways.empty()) counts.sites[site] = std::move(ways);
  }
  return counts;
}

std::map<CompileUnit*, Plan> CounterReader::plans() const {
  const Tallies tallies = sum_of_runs();
  std::vector<double> blocks;
  for (const auto& [key, tally] : tallies)
    std::ranges::copy(tally.blocks, std::back_inserter(blocks));
  const std::uint64_t hot = hot_count(std::move(blocks));

  std::map<CompileUnit*, Plan> plans;
  for (const CountedFile& file : files_) {
    const auto& functions = file.layout->functions;
    std::vector<const Tally*> own;
    std::vector<bool> warm;
    for (const CounterLayout::Function& function : functions) {
      const auto found = tallies.find(key_of(file, function));
      own.push_back(found == tallies.end() ? nullptr : &found->second);
      warm.push_back(own.back() != nullptr && std::ranges::max(own.back()->blocks) >=
                                                  kLeastWarmth * static_cast<double>(hot));
    }
    const std::vector<bool> kept = with_callers(*file.layout, std::move(warm));
    for (std::size_t i = 0; i < functions.size(); ++i) {
      if (!kept[i] || own[i] == nullptr) continue;
      plans[file.unit][{.unit = file.source,
                        .function = functions[i].name,
                        .fingerprint = functions[i].fingerprint,
                        .knob = knob::kProfileCounts,
                        .counts = counts_text(counts_of(*own[i], hot))}] = 1;
    }
  }
  return plans;
}

}  // namespace truecost
