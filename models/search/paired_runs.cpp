#include "models/search/paired_runs.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace truecost {

PairedRuns::PairedRuns(Runner& runner, BuildPtr reference, BuildPtr candidate,
                       std::mt19937_64& random)
    : runner_(runner),
      reference_(std::move(reference)),
      candidate_(std::move(candidate)),
      random_(random) {}

Block PairedRuns::order_pair(std::size_t index) {
  // Each two pairs hold both orders, so that an advantage in going second cancels.
  candidate_first_ = index % 2 == 0 ? std::bernoulli_distribution()(random_) : !candidate_first_;
  return candidate_first_ ? Block{candidate_, reference_} : Block{reference_, candidate_};
}

bool PairedRuns::record(const Block& pair, BlockCosts costs) {
  if (pair.front() == candidate_) std::ranges::reverse(costs);
  std::optional<Costs>& reference = costs.front();
  std::optional<Costs>& candidate = costs.back();
  if (!reference || !candidate) return false;
  reference_runs_.push_back(*std::move(reference));
  candidate_runs_.push_back(*std::move(candidate));
  return true;
}

bool PairedRuns::run_pairs() {
  std::vector<Block> blocks;
  while (blocks.size() < runner_.lanes()) blocks.push_back(order_pair(pairs() + blocks.size()));
  std::vector<BlockCosts> costs = runner_.run_blocks(blocks);
  for (std::size_t lane = 0; lane < blocks.size(); ++lane) {
    if (!record(blocks[lane], std::move(costs[lane]))) return false;
  }
  return true;
}

bool PairedRuns::run_pair_apart() {
  const Block pair = order_pair(pairs());
  return record(pair, {runner_.run(*pair.front()), runner_.run(*pair.back())});
}

void PairedRuns::forget_pairs() {
  reference_runs_.clear();
  candidate_runs_.clear();
}

template <typename Part>
Estimate PairedRuns::gain(Part part) const {
  std::vector<double> gains;
  gains.reserve(pairs());
  for (std::size_t i = 0; i < pairs(); ++i) {
    gains.push_back(std::log(part(reference_runs_[i]) / part(candidate_runs_[i])));
  }
  return estimate(gains);
}

Estimate PairedRuns::region_gain(std::size_t region) const {
  return gain([region](const Costs& costs) { return costs.regions[region]; });
}

Estimate PairedRuns::total_gain() const {
  return gain([](const Costs& costs) { return costs.total(); });
}

double PairedRuns::latest_total_gain() const {
  return std::log(reference_runs_.back().total() / candidate_runs_.back().total());
}

std::optional<double> PairedRuns::latest_time_gain() const {
  const double reference = reference_runs_.back().seconds;
  const double candidate = candidate_runs_.back().seconds;
  if (reference == 0 || candidate == 0) return std::nullopt;
  return std::log(reference / candidate);
}

bool PairedRuns::began_in_cycles() const {
  return pairs() > 0 &&
         (reference_runs_.front().seconds > 0 || candidate_runs_.front().seconds > 0);
}

std::optional<std::size_t> PairedRuns::slowed_command() const {
  const std::size_t commands = candidate_runs_.empty() ? 0 : candidate_runs_[0].commands.size();
  if (commands < 2) return std::nullopt;
  for (std::size_t command = 0; command < commands; ++command) {
    const Estimate own = gain([command](const Costs& costs) { return costs.commands[command]; });
    if (own.mean < kNegligibleLoss && own.interval(0.9).high < 0) return command;
  }
  return std::nullopt;
}

}  // namespace truecost
