#include "daemon/binary/hot_loop.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "daemon/binary/disassembly.h"

namespace truecost {
namespace {

constexpr std::size_t kMostInstructions = 400;
// An outer loop always has the samples of its inner ones, so it must have far more to be chosen.
constexpr double kLeadOfOuterLoop = 2.5;

using Code = std::span<const Instruction>;

Code hottest_span(Code code, const std::map<std::uint64_t, double>& samples) {
  std::vector<double> samples_before = {0};
  for (const Instruction& instruction : code) {
    const auto own = samples.find(instruction.address - code.front().address);
    samples_before.push_back(samples_before.back() + (own == samples.end() ? 0 : own->second));
  }
  const auto heat = [&](Code span) {
    return samples_before[span.end() - code.begin()] - samples_before[span.begin() - code.begin()];
  };
  std::multimap<std::size_t, Code> shortest_first;
  for (auto last = code.begin(); last != code.end(); ++last) {
    if (last->target < code.front().address || last->target > last->address) continue;
    const Code loop(std::ranges::lower_bound(code, *last->target, {}, &Instruction::address),
                    last + 1);
    shortest_first.emplace(loop.size(), loop);
  }
  if (shortest_first.empty()) return code;
  std::vector<bool> in_loop(code.size());
  Code best = shortest_first.begin()->second;
  for (const auto& [size, span] : shortest_first) {
    const bool overlaps = span.begin() < best.end() && best.begin() < span.end();
    if (heat(span) > (overlaps ? kLeadOfOuterLoop : 1) * heat(best)) best = span;
    std::fill_n(in_loop.begin() + (span.begin() - code.begin()), size, true);
  }
  // Several loops that share the time are no reason to show the whole function.
  double outside = 0;
  for (std::size_t i = 0; i < code.size(); ++i)
    outside += in_loop[i] ? 0 : heat(code.subspan(i, 1));
  return outside > heat(best) ? code : best;
}

}  // namespace

std::vector<std::string> hot_loop(const std::filesystem::path& image, const Symbol& function,
                                  const std::map<std::uint64_t, double>& samples) {
  const std::vector<Instruction> code = disassemble(image, function);
  if (code.empty()) return {};
  const Code loop = hottest_span(code, samples);
  const auto leads_into = [](const Instruction& branch, Code span) {
    return branch.target >= span.front().address && branch.target <= span.back().address;
  };
  std::map<std::uint64_t, std::string> labels;
  for (const Instruction& instruction : loop) {
    if (leads_into(instruction, loop)) labels[*instruction.target];
  }
  for (int number = 0; auto& [address, label] : labels) label = fmt::format("L{}", ++number);

  std::vector<std::string> lines;
  for (const Instruction& instruction : loop.first(std::min(loop.size(), kMostInstructions))) {
    if (labels.contains(instruction.address)) lines.push_back(labels[instruction.address] + ':');
    std::string target = instruction.callee;
    if (leads_into(instruction, code) || (instruction.target && target.empty()))
      target = "elsewhere";
    if (leads_into(instruction, loop)) target = labels[*instruction.target];
    lines.push_back("  " + instruction.text + target);
  }
  if (loop.size() > kMostInstructions) {
    lines.push_back(fmt::format("  ... and {} more", loop.size() - kMostInstructions));
  }
  return lines;
}

}  // namespace truecost
