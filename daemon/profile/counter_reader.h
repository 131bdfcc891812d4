// Turns the files that a counting build has counted in into each function's counts.
#pragma once

#include <map>
#include <span>

#include "daemon/build/compile_unit.h"
#include "models/plan/counts.h"
#include "support/process/file_uses.h"

namespace truecost {

class CounterReader {
 public:
  /// Takes the layouts from the logs of the hot units, which must stay as they are while it lives.
  explicit CounterReader(std::map<CompileKey, CompileUnit>& units);

  [[nodiscard]] Paths files() const;
  /// Makes the files anew, for the next run.
  void reset_files() const;
  /// Adds that run. Its work counts as much as its weight, however long it was.
  void take_in(double weight);

  /// For each unit, the profile.counts of the functions that did any work to speak of, and of those
  /// that lead to them.
  [[nodiscard]] std::map<CompileUnit*, Plan> plans() const;

 private:
  struct CountedFile {
    CompileUnit* unit = nullptr;
    std::string source;
    const CounterLayout* layout = nullptr;
  };
  /// The copies of a template count as one function, whose file is null.
  struct FunctionKey {
    const CountedFile* file = nullptr;
    std::string name;
    std::string fingerprint;

    auto operator<=>(const FunctionKey&) const = default;
  };
  /// Unrounded, and with no order among callees or sizes.
  struct Tally {
    std::vector<double> blocks;
    std::map<unsigned, std::vector<double>> branches;
    std::map<unsigned, std::map<std::string, double>> values;

    void add(const Tally& other, double scale);
  };
  using Tallies = std::map<FunctionKey, Tally>;
  struct Run {
    Tallies tallies;
    /// Its weight for each block that it ran.
    double worth = 0;
  };

  static FunctionKey key_of(const CountedFile& file, const CounterLayout::Function& function);
  [[nodiscard]] Tally read(const CounterLayout::Function& function,
                           std::span<const std::uint64_t> words) const;
  [[nodiscard]] Tallies sum_of_runs() const;
  static Counts counts_of(const Tally& tally, std::uint64_t hot);

  std::vector<CountedFile> files_;
  std::map<std::uint64_t, std::string> callees_by_tag_;
  std::vector<Run> runs_;
};

}  // namespace truecost
