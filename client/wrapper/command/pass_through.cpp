#include "client/wrapper/command/pass_through.h"

namespace truecost::wrapper {

std::string_view describe(PassThrough reason) {
  switch (reason) {
    using enum PassThrough;
    case kQuery:
      return "the command only asks the compiler a question";
    case kNoCode:
      return "the command stops before code generation";
    case kNoSource:
      return "the command only assembles or links";
    case kProbe:
      return "the command is a build system's probe";
    case kBadArguments:
      return "an option lacks its value, or a response file cannot be read";
    case kDisabled:
      return "TRUECOST_DISABLE is set; unset it";
    case kRustLibrary:
      return "the command compiles a Rust library, which is tuned with the program that uses it";
    case kOtherCompiler:
      return "the compiler is not clang, flang or rustc; build with one of those";
    case kOtherVersion:
      return "the plugin loads only into versions 19 to 22 of clang and flang; build with one of "
             "those";
    case kNotOptimized:
      return "optimization is off (-O0, or no -O); build with -O2 or -O3";
    case kLinkTimeOptimization:
      return "link-time optimization is tuned only with -fuse-ld=lld, and without fat objects";
    case kOffloading:
      return "code for GPUs and other offload devices is not tuned";
    case kOtherLanguage:
      return "the source is in a language that this compiler hands to another; use clang for C "
             "and C++, and flang for Fortran";
    case kUnreadableSource:
      return "a source is not a readable, regular file";
    case kOwnPlan:
      return "the command gives the plugin a plan of its own; drop -truecost-plan";
    case kNoPlugin:
      return "the plugin for this compiler's version is missing; install that LLVM's headers, and "
             "build truecost again";
    case kRustOption:
      return "rustc has an option or target that rules out tuning, such as -Z, -Cprofile-use, "
             "-Cprefer-dynamic or -Cllvm-args";
    case kNoClangForRust:
      return "Rust is tuned through a clang that is as new as rustc's LLVM";
  }
  return {};
}

}  // namespace truecost::wrapper
