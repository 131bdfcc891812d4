// Says which of a module's functions a plan may change while code still moves between them.
//
// Where a function comes out the same with and without pins, the bare compiler used no freedom in
// it, and pins keep any plan from using some. Every other function must stay as it is.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <optional>
#include <string>

#include "passes/safety/rehearsal.h"

namespace truecost::passes {

struct Certificate {
  /// The functions that are not certified, or hold code of one that is not.
  llvm::StringSet<> frozen;
  /// These, and what is inlined into them.
  llvm::StringSet<> held;
  /// The bare compiler's code for each function that it keeps.
  llvm::StringMap<Hash> bare;

  /// `open` are the functions whose freedom no pin takes away.
  static Certificate from(const Rehearsed& bare, const Rehearsed& pinned, llvm::StringSet<> open);
};

/// What a job's trials of one source share. What cannot be written is worked out again.
class CertificateFolder {
 public:
  /// With an empty path, it keeps nothing.
  explicit CertificateFolder(std::string path) : path_(std::move(path)) {}

  std::optional<Certificate> certificate() const;
  void keep(const Certificate& certificate) const;
  /// Whether a function's twins came out alike.
  std::optional<bool> verdict(const std::string& name) const;
  void keep(const std::string& name, bool verdict) const;

 private:
  std::optional<std::string> read(const std::string& name) const;
  void write(const std::string& name, llvm::function_ref<void(llvm::raw_ostream&)> print) const;

  std::string path_;
};

}  // namespace truecost::passes
