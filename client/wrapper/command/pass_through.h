// Every reason to run the bare compiler.
#pragma once

#include <cstdint>
#include <string_view>

namespace truecost::wrapper {

enum class PassThrough : std::uint8_t {
  // Commands that compile no part of the program.
  kQuery,
  kNoCode,
  kNoSource,
  kProbe,
  kBadArguments,
  kRustLibrary,
  // Compiles that cannot be tuned.
  kDisabled,
  kOtherCompiler,
  kOtherVersion,
  kNotOptimized,
  kLinkTimeOptimization,
  kOffloading,
  kOtherLanguage,
  kUnreadableSource,
  kOwnPlan,
  kNoPlugin,
  kRustOption,
  kNoClangForRust,
};

/// A job is told of these, so that it can say why code stayed untuned.
constexpr bool compiles_program(PassThrough reason) { return reason >= PassThrough::kDisabled; }

/// With no slash, since the ledger names a file after it.
std::string_view describe(PassThrough reason);

}  // namespace truecost::wrapper
