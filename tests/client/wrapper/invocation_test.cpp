#include "client/wrapper/command/invocation.h"

#include <gtest/gtest.h>

#include <iterator>
#include <sstream>

#include "client/wrapper/command/compiler_identity.h"

namespace truecost::wrapper {
namespace {

using Words = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

Words split(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

Invocation parse(const std::string& line) { return Invocation::parse(split(line)); }

Paths sources(const std::string& line) {
  Paths paths;
  for (const SourceFile& source : parse(line).sources) paths.push_back(source.path);
  return paths;
}

TEST(Invocation, StepsAsideWithAReason) {
  using enum PassThrough;
  const std::vector<std::pair<PassThrough, Words>> cases = {
      {kQuery, {"--version", "-O2 -### a.c", "-print-file-name=libc.a", "-cc1 -O2 a.c"}},
      {kNoCode,
       {"-O2 -E a.c", "-O2 -M a.c", "-O2 -MM a.c", "-O2 -fsyntax-only a.c", "-O2 a.h",
        "-O2 -x c++-header -c a.cpp", "-O2 -Xclang -emit-pch -c a.c", "-O2 --precompile a.cppm"}},
      {kNoSource, {"", "-v", "-O2 a.o libb.a -o a", "-O2 -c a.s", "-O2 -c a.S"}},
      {kProbe,
       {"-O2 conftest.c", "-O2 -c a.c -o CMakeFiles/cmTC_1f.dir/a.o", "CMakeCCompilerId.c",
        "-O2 -xc /dev/null", "-O2 -c a.c -o /dev/null", "-O2 b/meson-private/t/testfile.c"}},
      {kBadArguments, {"-O2 a.c -o", "-O2 a.c @/dev/null"}},
      {kNotOptimized, {"-c a.c", "-O3 -O0 a.c"}},
      {kLinkTimeOptimization,
       {"-O2 -flto a.c", "-fno-lto -flto=thin a.o", "-O2 -flto -ffat-lto-objects -c a.c"}},
      {kOffloading, {"-O2 a.cu", "-O2 -x hip a.cpp", "-O2 -fopenmp-targets=nvptx64 a.c"}},
      {kOwnPlan, {"-O2 -mllvm -truecost-plan=p.json a.c"}},
  };
  for (const auto& [reason, lines] : cases) {
    for (const std::string& line : lines) EXPECT_EQ(parse(line).pass_through, reason) << line;
  }
}

TEST(Invocation, TunesOptimizedCompiles) {
  for (const char* line : {"-O0 -O2 a.c", "-O -S a.c", "-Os -MD -c a.cpp", "-O3 -flto -fno-lto a.c",
                           "-O2 a.f90 b.o", "-O2 -xc -", "-O2 -c a.cppm", "-O2 a.c b.s",
                           "-O2 -flto -c a.c", "-flto=thin -fuse-ld=lld a.o"}) {
    EXPECT_EQ(parse(line).pass_through, std::nullopt) << line;
  }
}

TEST(Invocation, TakesNoValueForAnInput) {
  EXPECT_EQ(sources("-o o.c -MF f.c -MT t.c -include i.c -include-pch p.c -Xclang x.c -I d.c "
                    "-Xlinker l.c -target t.c -Xarch_host h.c -isystem s.c -D m.c -oj.c a.c"),
            Paths{"a.c"});
}

TEST(Invocation, FollowsTheLastLanguageOption) {
  EXPECT_EQ(sources("a.txt -x c++ b.txt -xc c -x none d.txt e.c -x assembler f.c"),
            (Paths{"b.txt", "c", "e.c"}));
  EXPECT_EQ(sources("-c -- -E.c"), Paths{"-E.c"});
}

TEST(Invocation, NamesOutputsAsTheCompilerDoes) {
  EXPECT_EQ(parse("a.c").outputs, Paths{"a.out"});
  EXPECT_EQ(parse("-c d/a.c b.x.cpp").outputs, (Paths{"a.o", "b.x.o"}));
  EXPECT_EQ(parse("-c -S a.c").outputs, Paths{"a.s"});
  EXPECT_EQ(parse("-S -emit-llvm a.c").outputs, Paths{"a.ll"});
  EXPECT_EQ(parse("-c a.c -o x -oy").outputs, Paths{"y"});
}

TEST(Invocation, KeysResultsByTheFlagsThatAffectCode) {
  EXPECT_EQ(parse("-O3 -g -Wall -I/x -DN=1 -march=native -MD -MF a.d -c a.c -o a.o -std=c11 -lm "
                  "-ffile-prefix-map=/x=. -fdiagnostics-color -frecord-command-line -fPIC "
                  "-mllvm -unroll-count=4 -module-dir m -Xclang -include-pch -Xclang /x/p.pch "
                  "-Xclang -target-feature -Xclang +avx2")
                .codegen_flags,
            split("-O3 -march=native -std=c11 -fPIC -mllvm -unroll-count=4 -target-feature +avx2"));
}

TEST(Invocation, KeepsPathsOutOfTheKey) {
  EXPECT_EQ(parse("-fprofile-use=a.prof -fnew-option=/x/y -mllvm -list=d/e a.c").codegen_flags,
            split("-fprofile-use= -fnew-option= -mllvm -list="));
}

TEST(Invocation, FindsTheDependencyFile) {
  EXPECT_EQ(parse("-MD -c src/a.c").dependency_file, "a.d");
  EXPECT_EQ(parse("-MMD -c a.c -o out/a.c.o").dependency_file, "out/a.c.d");
  EXPECT_EQ(parse("-MD -MF rules -c a.c").dependency_file, "rules");
  EXPECT_EQ(parse("-Wp,-MMD,rules -c a.c").dependency_file, "rules");
  EXPECT_EQ(parse("-MP -c a.c").dependency_file, std::nullopt);
}

TEST(Invocation, KnowsTheUsersOwnLlvmOptions) {
  EXPECT_EQ(parse("-mllvm -a=1 -mllvm=--b -mmlir -c=0 -Xclang -mllvm -Xclang -d").llvm_options,
            (std::set<std::string>{"a", "b", "c", "d"}));
}

TEST(Invocation, CanLeaveOutStripping) {
  EXPECT_EQ(parse("a.o -s -Wl,-s -Wl,-O1,--strip-all,-z,now -Xlinker -S -o -s").unstripped,
            split("a.o -Wl,-O1,-z,now -o -s"));
  EXPECT_EQ(parse("a.o -shared -Wl,-soname,a -S").unstripped, std::nullopt);
}

TEST(CompilerIdentity, ReadsTheFirstLineOfTheBanner) {
  const auto described = [](const char* text) { return CompilerIdentity::parse(text).describe(); };
  EXPECT_EQ(described("Debian clang version 22.1.8 (1~deb12u1)\nTarget: x"), "clang 22.1.8");
  EXPECT_EQ(described("flang version 23.0.0git"), "flang 23.0.0");
  EXPECT_EQ(described("gcc (Debian 12.2.0-14) 12.2.0\nnot clang version 22.1"), "gcc 12.2.0");
  EXPECT_EQ(described(""), "an unknown compiler");
}

}  // namespace
}  // namespace truecost::wrapper
