#include "client/wrapper/command/option_table.h"

#include <algorithm>
#include <array>
#include <vector>

namespace truecost::wrapper {
namespace {

struct OptionGroup {
  Role role;
  Form form;
  /// Separated by spaces.
  std::string_view names;
};

using enum Form;
using enum Role;

constexpr auto kOptions = std::to_array<OptionGroup>({
    {kOutput, kEither, "-o"},
    {kOutput, kSeparate, "--output"},
    {kOutput, kJoined, "--output="},
    {kWritesDependencies, kFlag, "-MD -MMD"},
    {kDependencies, kFlag, "-MP -MV"},
    {kDependencies, kEither, "-MJ -MQ -MT"},
    {kDependencyFile, kJoined, "-Wp,-MD, -Wp,-MMD,"},
    {kDependencyFile, kEither, "-MF"},
    {kLanguage, kEither, "-x"},
    {kLanguage, kSeparate, "--language"},
    {kLanguage, kJoined, "--language="},
    {kEndOfOptions, kFlag, "--"},
    {kStopAtObject, kFlag, "-c --compile"},
    {kStopAtAssembly, kFlag, "-S --assemble"},
    {kSeparateAssembler, kJoined, "-save-temps --save-temps"},

    {kQuery, kFlag,
     "--version -### -help --help --help-hidden -dumpmachine -dumpversion -dumpfullversion "
     "-dumpspecs -ccc-print-phases -ccc-print-bindings -fdriver-only -mcpu=help -mtune=help "
     "-cc1 -cc1as -fc1"},
    {kQuery, kJoined, "-print- --print- --autocomplete="},
    {kNoCode, kFlag,
     "-E -M -MM --preprocess --dependencies --user-dependencies -fsyntax-only --precompile "
     "--analyze -emit-ast -emit-pch -emit-fir -emit-hlfir -extract-api -module-file-info "
     "-verify-pch"},
    {kNoCode, kJoined, "-fmodule-header"},

    {kDefinition, kEither, "-D -U"},
    {kDefinition, kSeparate, "--define-macro --undefine-macro"},
    {kOptimization, kJoined, "-O --optimize"},
    {kLto, kFlag, "-flto"},
    {kLto, kJoined, "-flto="},
    {kNoLto, kFlag, "-fno-lto"},
    {kFatObjects, kFlag, "-ffat-lto-objects"},
    {kLinker, kJoined, "-fuse-ld= --ld-path="},
    {kOffload, kJoined, "--offload-arch= --cuda-gpu-arch= -fopenmp-targets= -fsycl"},
    {kLlvmOption, kSeparate, "-mllvm -mmlir"},
    {kLlvmOption, kJoined, "-mllvm="},
    {kFrontEndOption, kSeparate, "-Xclang -Xflang"},
    {kFrontEndOption, kJoined, "-Xclang="},

    {kCodegen, kJoined, "-f -m -std= --std= --target="},
    {kCodegen, kFlag, "-ansi -p -pg --coverage -emit-llvm"},
    {kCodegen, kSeparate,
     "-target -arch --std --param -meabi -mthread-model -target-cpu -target-feature -tune-cpu"},
    {kCodegenPath, kSeparate, "--config"},
    {kCodegenPath, kJoined,
     "--config= -fplugin= -fpass-plugin= -fprofile-instr-generate= -fprofile-sample-use= "
     "-fprofile-list= -fauto-profile= -fmemory-profile-use= -fsanitize-ignorelist="},
    {kProfile, kJoined,
     "-fprofile-use -fprofile-instr-use -fprofile-generate -fcs-profile-generate"},

    // These start with -f or -m, and yet leave the code alone.
    {kIgnored, kJoined,
     "-fdiagnostics- -fno-diagnostics- -fcolor-diagnostics -fno-color-diagnostics "
     "-fansi-escape-codes -fcaret-diagnostics -fno-caret-diagnostics -fcrash-diagnostics "
     "-fno-crash-diagnostics -fshow- -fno-show- -fmessage-length= -ferror-limit= -fmax-errors= "
     "-fmacro-backtrace-limit= -ftemplate-backtrace-limit= -ftime- -fproc-stat-report "
     "-fsave-optimization-record -foptimization-record- -fstack-usage -fdebug- -fno-debug- "
     "-fstandalone-debug -fno-standalone-debug -flimit-debug-info -fno-limit-debug-info "
     "-ffile-prefix-map= -fmacro-prefix-map= -fcoverage-prefix-map= -ffile-compilation-dir= "
     "-fcoverage-compilation-dir= -frecord-command-line -frecord-gcc-switches -frandom-seed= "
     "-fmodule-file= -fmodule-output -fmodule-map-file= -fmodules-cache-path= "
     "-fprebuilt-module-path= -fpch- -fno-pch- -flto-jobs= -fintrinsic-modules-path="},
    // These are here so that their values are not taken for inputs.
    {kIgnored, kEither,
     "-A -B -F -G -I -J -L -T -l -cxx-isystem -idirafter -iframework "
     "-imacros -include -iprefix -iquote -isysroot -isystem -isystem-after -ivfsoverlay "
     "-iwithprefix -iwithprefixbefore -iwithsysroot -module-dir -stdlib++-isystem "
     "-working-directory"},
    {kIgnored, kSeparate,
     "-e -u -z -rpath -framework -include-pch -imultilib -dependency-dot -dependency-file "
     "-dumpdir -resource-dir -serialize-diagnostics --serialize-diagnostics -vfsoverlay "
     "-gen-cdb-fragment-path -module-dependency-dir -fmodules-user-build-path "
     "-fdebug-compilation-dir -fintrinsic-modules-path -ccc-gcc-name -ccc-install-dir --sysroot "
     "--include --include-directory --imacros "
     "--library-directory --analyzer-output -Xanalyzer -Xassembler -Xclangas -Xpreprocessor "
     "-Xcuda-fatbinary -Xcuda-ptxas"},
    {kIgnored, kBoth, "-Xarch_ -Xoffload-linker -Xopenmp-target"},

    {kStrip, kFlag, "-s"},
    {kLinkerList, kJoined, "-Wl,"},
    {kLinkerOption, kSeparate, "-Xlinker"},
});

constexpr std::string_view kLinkerStripOptions =
    "-s -S -x --strip-all -strip-all --strip-debug -strip-debug --discard-all";

struct InputGroup {
  InputKind kind;
  std::string_view extensions;
  std::string_view languages;
};

constexpr auto kInputs = std::to_array<InputGroup>({
    {InputKind::kCFamily,
     "c i C cc CC cp cpp CPP cxx CXX c++ C++ ii cppm ccm cxxm pcm m M mm mi mii",
     "c c++ cpp-output c++-cpp-output c++-module pcm objective-c objective-c++"},
    {InputKind::kFortran, "f F for FOR fpp FPP f77 f90 F90 f95 F95 f03 F03 f08 F08",
     "f95 f95-cpp-input"},
    {InputKind::kIr, "ll bc", "ir"},
    {InputKind::kOffload, "cu cuf CUF hip cl clcpp hlsl", "cuda hip cl clcpp hlsl"},
    {InputKind::kHeader, "h H hh hpp hxx",
     "c-header c++-header c++-user-header c++-system-header objective-c-header "
     "objective-c++-header"},
    {InputKind::kAssembly, "s S asm", "assembler assembler-with-cpp"},
});

std::vector<std::string_view> words(std::string_view list) {
  std::vector<std::string_view> found;
  for (std::size_t start = 0; start < list.size(); start += found.back().size() + 1) {
    found.push_back(list.substr(start, list.find(' ', start) - start));
  }
  return found;
}

bool lists(std::string_view list, std::string_view word) {
  return std::ranges::count(words(list), word) > 0;
}

std::vector<OptionInfo> longest_names_first() {
  std::vector<OptionInfo> options;
  for (const OptionGroup& group : kOptions) {
    for (const std::string_view name : words(group.names)) {
      options.push_back({.name = name, .form = group.form, .role = group.role});
    }
  }
  std::ranges::sort(options, std::greater(),
                    [](const OptionInfo& option) { return option.name.size(); });
  return options;
}

}  // namespace

OptionInfo find_option(std::string_view argument) {
  static const std::vector<OptionInfo> options = longest_names_first();
  const auto found = std::ranges::find_if(options, [&](const OptionInfo& option) {
    const bool whole = option.form == kFlag || option.form == kSeparate;
    return whole ? argument == option.name : argument.starts_with(option.name);
  });
  return found == options.end() ? OptionInfo{.name = argument} : *found;
}

bool strips_symbols(std::string_view linker_option) {
  return lists(kLinkerStripOptions, linker_option);
}

InputKind classify_input(std::string_view path, std::string_view language) {
  const std::size_t dot = path.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : path.substr(dot + 1);
  const auto found = std::ranges::find_if(kInputs, [&](const InputGroup& group) {
    return language.empty() ? lists(group.extensions, extension) : lists(group.languages, language);
  });
  return found == kInputs.end() ? InputKind::kLinkerInput : found->kind;
}

}  // namespace truecost::wrapper
