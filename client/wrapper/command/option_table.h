// All that the wrapper knows of clang's and flang's options and file types.
#pragma once

#include <cstdint>
#include <string_view>

namespace truecost::wrapper {

/// How an option is matched, and where its value is.
enum class Form : std::uint8_t {
  kFlag,      ///< -c
  kJoined,    ///< -O2, -std=c11: anything may follow the name
  kSeparate,  ///< -mllvm VALUE
  kEither,    ///< -oVALUE, -o VALUE
  kBoth,      ///< -Xarch_NAME VALUE
};

enum class Role : std::uint8_t {
  kIgnored,
  kCodegen,
  kCodegenPath,  ///< affects code generation, and its value is a path
  kDefinition,
  kOptimization,
  kLlvmOption,
  kFrontEndOption,
  kOutput,
  kDependencies,
  kWritesDependencies,
  kDependencyFile,
  kLanguage,
  kStopAtObject,
  kStopAtAssembly,
  kSeparateAssembler,
  kQuery,
  kNoCode,
  kLto,
  kNoLto,
  kFatObjects,
  kLinker,
  kProfile,  ///< instruments for PGO or reads its profile, and any value is a path
  kOffload,
  kStrip,
  kLinkerList,
  kLinkerOption,
  kEndOfOptions,
};

struct OptionInfo {
  std::string_view name;
  Form form = Form::kFlag;
  Role role = Role::kIgnored;
};

/// The longest name that matches. An unknown option is a flag to be ignored.
OptionInfo find_option(std::string_view argument);

/// For the linker's own options.
bool strips_symbols(std::string_view linker_option);

enum class InputKind : std::uint8_t {
  kCFamily,
  kFortran,
  kIr,
  kOffload,
  kHeader,
  kAssembly,
  kLinkerInput,
};

/// `language` is the value of the last -x, or empty.
InputKind classify_input(std::string_view path, std::string_view language);

}  // namespace truecost::wrapper
