#include "daemon/build/frames.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "daemon/binary/binary_image.h"
#include "models/plan/stack_frames.h"
#include "support/demangle.h"

namespace truecost {
namespace {

/// ThinLTO adds a number to a local symbol, which changes with all else in its file.
std::string stable_symbol(const std::string& symbol) {
  return symbol.substr(0, symbol.find(".llvm."));
}

}  // namespace

void Frames::Listing::read(const std::filesystem::path& logs) {
  if (!std::filesystem::is_directory(logs)) return;
  for (const auto& entry : std::filesystem::directory_iterator(logs)) read_file(entry);
}

void Frames::Listing::read_file(const std::filesystem::path& file) {
  const bool lists_frames = file.extension() == kFramesSuffix;
  if (!lists_frames && file.extension() != kRecursionSuffix) return;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!lists_frames) {
      recursive.insert(std::hash<std::string>()(stable_symbol(line)));
      continue;
    }
    // As -fstack-usage writes it: "FILE:LINE:SYMBOL", bytes and a kind, with tabs between.
    const std::size_t tab = line.rfind('\t', line.rfind('\t') - 1);
    if (tab == std::string::npos) continue;
    const std::size_t start = line.rfind(':', tab) + 1;
    const std::string symbol = stable_symbol(line.substr(start, tab - start));
    const std::size_t hash = std::hash<std::string>()(symbol);
    names[hash] = symbol;
    std::uint64_t& size = bytes[hash];
    size = std::max<std::uint64_t>(size, std::strtoull(&line[tab], nullptr, 10));
  }
}

void Frames::update(const Patched& function, const Frames& baseline) {
  const auto& [compile, patch] = function;
  const std::string file = patch.string() + std::string(kFramesSuffix);
  Listing own;
  own.read_file(file);
  for (const auto& [command, listing] : baseline.by_command_) {
    const auto is_listed = [&](const auto& frame) { return listing.bytes.contains(frame.first); };
    const bool may_have_made_it =
        command.first.empty() || command == std::pair(compile->source_paths, compile->outputs);
    if (may_have_made_it && std::ranges::any_of(own.bytes, is_listed))
      by_command_[command].read_file(file);
  }
}

void Frames::update(const CompileReport& report, bool with_names) {
  Listing listing;
  listing.read(report.log_directory);
  listing.read(report.link_log_directory);
  if (!with_names) listing.names.clear();
  by_command_[{report.source_paths, report.outputs}] = std::move(listing);
}

std::map<std::string, std::string> Frames::overgrown(const Frames& baseline) const {
  std::map<std::string, std::string> all;
  for (const auto& [command, listing] : by_command_) {
    const auto bare = baseline.by_command_.find(command);
    if (bare == baseline.by_command_.end()) continue;
    const auto& before = bare->second.bytes;
    std::uint64_t largest = 0;
    for (const auto& [symbol, bytes] : before) largest = std::max(largest, bytes);
    for (const auto& [symbol, name] : listing.names) {
      const std::uint64_t bytes = listing.bytes.at(symbol);
      // One that the bare build inlined everywhere was part of some other frame.
      const std::uint64_t was = before.contains(symbol) ? before.at(symbol) : largest;
      const bool recursive =
          listing.recursive.contains(symbol) || bare->second.recursive.contains(symbol);
      if (bytes <= was + (recursive ? kMostRecursiveFrameGrowth : kMostFrameGrowth)) continue;
      all[name] = fmt::format("the stack frame of {} grows from {} to {} bytes", demangle(name),
                              was, bytes);
    }
  }
  return all;
}

}  // namespace truecost
