#include "client/wrapper/command/invocation.h"

#include <algorithm>
#include <array>
#include <span>
#include <sstream>

#include "client/wrapper/command/llvm_text.h"

namespace truecost::wrapper {
namespace {

namespace fs = std::filesystem;

/// One option, or one input.
struct Argument {
  /// One word, or two with a separate value.
  std::span<const std::string> words;
  std::optional<OptionInfo> option;
  std::string value;
};

/// Nothing when the last option lacks its value.
std::optional<std::vector<Argument>> group_words(std::span<const std::string> words) {
  std::vector<Argument> arguments;
  bool options_ended = false;
  for (; !words.empty(); words = words.subspan(arguments.back().words.size())) {
    const std::string& word = words.front();
    if (options_ended || !word.starts_with('-') || word == "-") {
      arguments.push_back({.words = words.first(1), .value = word});
      continue;
    }
    const OptionInfo option = find_option(word);
    options_ended = option.role == Role::kEndOfOptions;
    const bool separate = option.form == Form::kSeparate || option.form == Form::kBoth ||
                          (option.form == Form::kEither && word == option.name);
    if (separate && words.size() < 2) return std::nullopt;
    arguments.push_back({.words = words.first(separate ? 2 : 1),
                         .option = option,
                         .value = separate ? words[1] : word.substr(option.name.size())});
  }
  return arguments;
}

/// Autoconf's, CMake's and Meson's checks, and a Makefile's test of a flag.
bool is_probe(const fs::path& file) {
  constexpr std::array kMarks = {"cmTC_", "CompilerId.", "CMakeScratch/", "CMakeTmp/",
                                 "meson-private/"};
  return file == "/dev/null" || file.stem() == "conftest" ||
         std::ranges::any_of(kMarks, [&](const char* mark) {
           return file.native().find(mark) != std::string::npos;
         });
}

/// An argument's words, less whatever has the linker drop symbols or line tables.
std::vector<std::string> without_stripping(const Argument& argument) {
  const Role role = argument.option.value_or(OptionInfo{}).role;
  if (role == Role::kStrip || (role == Role::kLinkerOption && strips_symbols(argument.value))) {
    return {};
  }
  if (role != Role::kLinkerList) return {argument.words.begin(), argument.words.end()};
  std::string kept;
  std::istringstream list(argument.value);
  for (std::string item; std::getline(list, item, ',');) {
    if (!strips_symbols(item)) kept += "," + item;
  }
  if (kept.empty()) return {};
  return {"-Wl" + kept};
}

std::optional<SeparateSteps> separate_steps(const std::vector<Argument>& arguments) {
  SeparateSteps steps;
  for (const Argument& argument : arguments) {
    const std::vector<std::string> words = without_stripping(argument);
    if (!argument.option) {
      const InputKind kind = classify_input(argument.value, "");
      if (kind == InputKind::kCFamily || kind == InputKind::kFortran) {
        steps.source_words.push_back(steps.words.size());
      }
    } else if (argument.option->name == "-emit-llvm") {
      return std::nullopt;
    } else {
      switch (argument.option->role) {
        using enum Role;
        case kLanguage:
        case kEndOfOptions:
        case kStopAtAssembly:
        case kLto:
          return std::nullopt;
        case kStopAtObject:
          steps.links = false;
          break;
        case kOutput:
        case kDependencyFile:
        case kWritesDependencies:
        case kDependencies:
          break;
        default:
          steps.options.insert(steps.options.end(), words.begin(), words.end());
      }
    }
    steps.words.insert(steps.words.end(), words.begin(), words.end());
  }
  return steps;
}

class Parser {
 public:
  Invocation parse(const std::vector<Argument>& arguments) {
    for (const Argument& argument : arguments) {
      if (argument.option) {
        add_option(argument);
      } else {
        add_input(argument.value);
      }
    }
    const std::vector<std::string> front_end_words = front_end_words_;
    for (const Argument& argument :
         group_words(front_end_words).value_or(std::vector<Argument>())) {
      if (argument.option) add_option(argument);
    }
    name_outputs();
    if (seen_.contains(Role::kWritesDependencies) && !result_.dependency_file &&
        result_.outputs.size() == 1) {
      result_.dependency_file = fs::path(result_.outputs[0]).replace_extension(".d");
    }
    result_.has_profile = seen_.contains(Role::kProfile);
    result_.optimizes_in_link = links_with_lto() && linker_is_lld_;
    result_.pass_through = reason_to_pass_through();
    result_.runs_assembler |= seen_.contains(Role::kSeparateAssembler);
    return std::move(result_);
  }

 private:
  void add_input(const std::string& path) {
    const InputKind kind = classify_input(path, language_);
    if (kind == InputKind::kAssembly) {
      result_.runs_assembler = true;
    } else if (kind == InputKind::kHeader) {
      seen_.insert(Role::kNoCode);
    } else if (kind != InputKind::kLinkerInput) {
      if (kind == InputKind::kOffload) seen_.insert(Role::kOffload);
      result_.sources.push_back({.path = path, .kind = kind});
    }
  }

  void add_option(const Argument& argument) {
    const std::string& value = argument.value;
    seen_.insert(argument.option->role);
    switch (argument.option->role) {
      using enum Role;
      case kOutput:
        result_.outputs = {value};
        break;
      case kLanguage:
        language_ = value == "none" ? "" : value;
        break;
      case kNoLto:
        seen_.erase(kLto);
        std::erase_if(result_.codegen_flags,
                      [](const std::string& flag) { return flag.starts_with("-flto"); });
        break;
      case kFrontEndOption:
        front_end_words_.push_back(value);
        break;
      case kLto:
        // How many threads link makes no difference, but thin or full does.
        add_codegen_flag(value == "thin" ? "-flto=thin" : "-flto");
        break;
      case kLinker:
        linker_is_lld_ = fs::path(value).filename().string().find("lld") != std::string::npos;
        break;
      case kDependencyFile:
        result_.dependency_file = value;
        break;
      case kProfile:
        add_codegen_flag(std::string(argument.option->name) + (value.empty() ? "" : "="));
        break;
      case kDefinition:
        // Text is mostly a version, a date or a path, which differs from build to build.
        result_.definitions +=
            std::string(argument.option->name) + value.substr(0, value.find_first_of("\"/")) + '\n';
        break;
      case kCodegenPath:
        add_codegen_flag(std::string(argument.option->name));
        break;
      case kOptimization:
        optimized_ = value != "0" && value != "=0";
        add_codegen_flag(argument.words.front());
        break;
      case kLlvmOption:
        result_.llvm_options.insert(llvm_option_name(value));
        [[fallthrough]];
      case kCodegen:
        for (const std::string& word : argument.words) add_codegen_flag(word);
        break;
      default:
        break;
    }
  }

  /// Leaves out a value that is a path, even of an option that the table lacks.
  void add_codegen_flag(std::string word) {
    if (const std::size_t slash = word.find('/'); slash != std::string::npos) {
      word.resize(word.rfind('=', slash) + 1);
    }
    if (!word.empty()) result_.codegen_flags.push_back(to_valid_utf8(word));
  }

  void name_outputs() {
    if (!result_.outputs.empty()) return;
    const bool assembly = seen_.contains(Role::kStopAtAssembly);
    if (!assembly && !seen_.contains(Role::kStopAtObject)) {
      result_.outputs = {"a.out"};
      return;
    }
    const bool ir = std::ranges::count(result_.codegen_flags, "-emit-llvm") > 0;
    const char* extension = assembly ? (ir ? ".ll" : ".s") : (ir ? ".bc" : ".o");
    for (const SourceFile& source : result_.sources) {
      result_.outputs.push_back(source.path.filename().replace_extension(extension));
    }
  }

  [[nodiscard]] bool links_with_lto() const {
    return seen_.contains(Role::kLto) && !seen_.contains(Role::kStopAtObject) &&
           !seen_.contains(Role::kStopAtAssembly);
  }

  [[nodiscard]] std::optional<PassThrough> reason_to_pass_through() const {
    if (seen_.contains(Role::kQuery)) return PassThrough::kQuery;
    if (seen_.contains(Role::kNoCode)) return PassThrough::kNoCode;
    if (std::ranges::any_of(result_.sources, is_probe, &SourceFile::path) ||
        std::ranges::any_of(result_.outputs, is_probe)) {
      return PassThrough::kProbe;
    }
    if (result_.sources.empty() && !links_with_lto()) return PassThrough::kNoSource;
    if (!result_.sources.empty() && !optimized_) return PassThrough::kNotOptimized;
    if ((links_with_lto() && !linker_is_lld_) ||
        (seen_.contains(Role::kLto) && seen_.contains(Role::kFatObjects))) {
      return PassThrough::kLinkTimeOptimization;
    }
    if (seen_.contains(Role::kOffload)) return PassThrough::kOffloading;
    if (result_.llvm_options.contains("truecost-plan")) return PassThrough::kOwnPlan;
    return std::nullopt;
  }

  Invocation result_;
  std::set<Role> seen_;
  /// The values of -Xclang, which are options in their turn.
  std::vector<std::string> front_end_words_;
  std::string language_;
  bool optimized_ = false;
  bool linker_is_lld_ = false;
};

}  // namespace

Invocation Invocation::parse(const std::vector<std::string>& arguments) {
  const auto words = expand_response_files(arguments);
  const auto grouped = words ? group_words(*words) : std::nullopt;
  if (!grouped) return {.pass_through = PassThrough::kBadArguments};

  Invocation invocation = Parser().parse(*grouped);
  std::vector<std::string> unstripped;
  for (const Argument& argument : *grouped) {
    std::ranges::move(without_stripping(argument), std::back_inserter(unstripped));
  }
  if (unstripped != *words) invocation.unstripped = std::move(unstripped);
  invocation.steps = separate_steps(*grouped);
  if (invocation.runs_assembler ||
      (invocation.steps && invocation.steps->source_words.size() != invocation.sources.size())) {
    invocation.steps.reset();
  }
  return invocation;
}

bool Invocation::reads_standard_input() const {
  return std::ranges::count(sources, fs::path("-"), &SourceFile::path) > 0;
}

bool Invocation::is_native() const {
  return std::ranges::any_of(codegen_flags,
                             [](const std::string& flag) { return flag.ends_with("=native"); });
}

std::string llvm_option_name(std::string_view option) {
  option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
  return std::string(option.substr(0, option.find('=')));
}

}  // namespace truecost::wrapper
