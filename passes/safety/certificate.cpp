#include "passes/safety/certificate.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <vector>

namespace truecost::passes {
namespace {

using Edges = llvm::StringMap<llvm::StringSet<>>;

void add_reachable(llvm::StringSet<>& names, const Edges& edges) {
  std::vector<StringRef> pending(names.keys().begin(), names.keys().end());
  while (!pending.empty()) {
    const auto found = edges.find(pending.back());
    pending.pop_back();
    if (found == edges.end()) continue;
    for (const StringRef next : found->second.keys()) {
      if (names.insert(next).second) pending.push_back(next);
    }
  }
}

void add_differing(llvm::StringSet<>& names, const llvm::StringMap<Hash>& one,
                   const llvm::StringMap<Hash>& other) {
  for (const auto& [name, hash] : one) {
    if (other.lookup(name) != hash) names.insert(name);
  }
  for (const StringRef name : other.keys()) {
    if (!one.contains(name)) names.insert(name);
  }
}

}  // namespace

Certificate Certificate::from(const Rehearsed& bare, const Rehearsed& pinned,
                              llvm::StringSet<> open) {
  Certificate made{.frozen = std::move(open), .bare = bare.optimized};
  insert_all(made.frozen, bare.open.keys());
  add_differing(made.frozen, bare.optimized, pinned.optimized);
  Edges inlined_into;
  for (const auto& [caller, callees] : bare.inlined) {
    for (const StringRef callee : callees.keys()) inlined_into[callee].insert(caller);
  }
  // One that pins change only on the way may be pinned, unless a frozen one needs it as it was.
  // One that is neither kept nor inlined may have been evaluated, as a constructor is.
  llvm::StringSet<> changed;
  add_differing(changed, bare.simplified, pinned.simplified);
  for (std::size_t before = -1; before != made.frozen.size();) {
    add_reachable(made.frozen, inlined_into);
    before = made.frozen.size();
    made.held = made.frozen;
    add_reachable(made.held, bare.inlined);
    for (const StringRef name : changed.keys()) {
      if (made.held.contains(name) || (!made.bare.contains(name) && !inlined_into.contains(name))) {
        made.frozen.insert(name);
      }
    }
  }
  return made;
}

std::optional<std::string> CertificateFolder::read(const std::string& name) const {
  if (path_.empty()) return std::nullopt;
  const auto file = llvm::MemoryBuffer::getFile(path_ + '/' + name);
  return file ? std::optional((*file)->getBuffer().str()) : std::nullopt;
}

void CertificateFolder::write(const std::string& name,
                              llvm::function_ref<void(llvm::raw_ostream&)> print) const {
  if (path_.empty() || llvm::sys::fs::create_directories(path_)) return;
  llvm::consumeError(llvm::writeToOutput(path_ + '/' + name, [&](llvm::raw_ostream& file) {
    print(file);
    return llvm::Error::success();
  }));
}

// Each line is "frozen", "held" or a hash, then a space and a function's name.
std::optional<Certificate> CertificateFolder::certificate() const {
  const std::optional<std::string> text = read("module");
  if (!text) return std::nullopt;
  Certificate stored;
  for (const StringRef line : llvm::split(*text, '\n')) {
    const auto [word, name] = line.split(' ');
    if (word == "frozen" || word == "held") {
      (word == "frozen" ? stored.frozen : stored.held).insert(name);
    } else if (!line.empty() && word.getAsInteger(16, stored.bare[name])) {
      return std::nullopt;
    }
  }
  return stored;
}

void CertificateFolder::keep(const Certificate& certificate) const {
  write("module", [&](llvm::raw_ostream& file) {
    for (const StringRef name : certificate.frozen.keys()) file << "frozen " << name << '\n';
    for (const StringRef name : certificate.held.keys()) file << "held " << name << '\n';
    for (const auto& [name, hash] : certificate.bare) file << to_hex(hash) << ' ' << name << '\n';
  });
}

std::optional<bool> CertificateFolder::verdict(const std::string& name) const {
  const std::optional<std::string> text = read(name);
  return text ? std::optional(*text == "alike") : std::nullopt;
}

void CertificateFolder::keep(const std::string& name, bool verdict) const {
  write(name, [&](llvm::raw_ostream& file) { file << (verdict ? "alike" : "different"); });
}

}  // namespace truecost::passes
