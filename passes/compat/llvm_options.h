// LLVM's own command-line options, for the decisions that neither TTI nor the IR can reach.
#pragma once

#include <llvm/Support/CommandLine.h>

#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "passes/compat/llvm_names.h"

namespace truecost::passes {

/// Null where this build of LLVM lacks it.
inline llvm::cl::Option* find_llvm_option(StringRef name) {
  return llvm::cl::getRegisteredOptions().lookup(name);
}

inline bool user_gave(StringRef name) {
  const llvm::cl::Option* option = find_llvm_option(name);
  return option != nullptr && option->getNumOccurrences() > 0;
}

/// Only for a flag or an integer. A compiler may have been built without RTTI, so they are told
/// apart by whether they need a value.
inline std::optional<int> llvm_option_value(StringRef name) {
  const llvm::cl::Option* option = find_llvm_option(name);
  if (option == nullptr) return std::nullopt;
  if (option->getValueExpectedFlag() == llvm::cl::ValueOptional)
    return static_cast<const llvm::cl::opt<bool>*>(option)->getValue();
  return static_cast<const llvm::cl::opt<int>*>(option)->getValue();
}

/// Options belong to the process, and ThinLTO works on modules in several threads. Each has one of
/// these while it does. A second one in the same thread does nothing.
class OptionsLock {
 public:
  OptionsLock() {
    if (held++ == 0) shared_ = std::shared_lock(mutex);
  }
  OptionsLock(const OptionsLock&) = delete;
  OptionsLock& operator=(const OptionsLock&) = delete;
  ~OptionsLock() { --held; }

  /// Waits until no other thread works on a module, so that this one may set options.
  void own() {
    if (!shared_) return;
    shared_.unlock();
    owned_ = std::unique_lock(mutex);
  }

 private:
  static inline std::shared_mutex mutex;
  static inline thread_local int held = 0;
  std::shared_lock<std::shared_mutex> shared_;
  std::unique_lock<std::shared_mutex> owned_;
};

/// Holds options at other values for as long as it lives; see OptionsLock.
class ScopedOptions {
 public:
  ScopedOptions() = default;
  ScopedOptions(const ScopedOptions&) = delete;
  ScopedOptions& operator=(const ScopedOptions&) = delete;
  ~ScopedOptions() { restore(); }

  /// Leaves alone an option that the user gave, whose value a reset would erase.
  void set(StringRef name, const std::string& value) {
    llvm::cl::Option* option = find_llvm_option(name);
    if (option == nullptr || user_gave(name)) return;
    option->addOccurrence(0, name, value);
    changed_.push_back(option);
  }

  bool holds(StringRef name) const { return llvm::is_contained(changed_, find_llvm_option(name)); }

  void restore() {
    for (llvm::cl::Option* option : changed_) option->reset();
    changed_.clear();
  }

 private:
  std::vector<llvm::cl::Option*> changed_;
};

}  // namespace truecost::passes
