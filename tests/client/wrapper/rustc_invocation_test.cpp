#include "client/wrapper/rust/rustc_invocation.h"

#include <gmock/gmock.h>

#include <iterator>
#include <sstream>

#include "support/demangle.h"

namespace truecost::wrapper {
namespace {

Invocation rustc(const std::string& line) {
  std::istringstream words(line);
  return parse_rustc({std::istream_iterator<std::string>(words), {}});
}

TEST(Rustc, CargosCommandForAProgram) {
  const Invocation program = rustc(
      "--crate-name app --edition=2021 src/main.rs --crate-type bin --emit=dep-info,link -C "
      "opt-level=3 "
      "--cfg x.rs -C metadata=dd -C extra-filename=-48 --out-dir /t/deps -Ctarget-cpu=native -C "
      "strip=symbols");
  EXPECT_EQ(program.pass_through, std::nullopt);
  EXPECT_EQ(program.sources.at(0).path, "src/main.rs");
  EXPECT_EQ(program.outputs.at(0), "/t/deps/app-48");
  EXPECT_EQ(program.dependency_file, "/t/deps/app-48.d");
  EXPECT_THAT(program.codegen_flags,
              testing::ElementsAre("--crate-name=app", "-Copt-level=3", "-Ctarget-cpu=native"));
  EXPECT_TRUE(program.is_native());
  EXPECT_THAT(program.unstripped, testing::Optional(testing::Contains("-Cstrip=debuginfo")));
}

TEST(Rustc, WhatIsLeftToIt) {
  using enum PassThrough;
  EXPECT_EQ(rustc("-vV").pass_through, kQuery);
  EXPECT_EQ(rustc("- --print=cfg").pass_through, kQuery);
  EXPECT_EQ(rustc("-O a.rs --emit=dep-info,metadata").pass_through, kNoCode);
  EXPECT_EQ(rustc("-O build.rs --crate-name build_script_build").pass_through, kProbe);
  EXPECT_EQ(rustc("-O a.rs --crate-type cdylib --crate-type rlib").pass_through, kRustLibrary);
  EXPECT_EQ(rustc("a.rs").pass_through, kNotOptimized);
  for (const std::string option :
       {"-Cprofile_use=p", "-Z x", "--target wasm32-unknown-unknown", "-Clinker=rust-lld"})
    EXPECT_EQ(rustc("-O a.rs " + option).pass_through, kRustOption) << option;
}

TEST(Rustc, AnOptimizedLibraryKeepsItsBitcode) {
  EXPECT_TRUE(rustc("a.rs --crate-type lib -C opt-level=3").keeps_bitcode);
  EXPECT_TRUE(rustc("a.rs --crate-type lib -O").keeps_bitcode);
  EXPECT_FALSE(rustc("a.rs --crate-type lib --cfg opt-level=3").keeps_bitcode);
  EXPECT_FALSE(rustc("a.rs -O").keeps_bitcode);
}

TEST(Rustc, NamesOfBothSchemesAreDemangled) {
  EXPECT_EQ(demangle("_ZN5mixer6kernel17h0123456789abcdefE.llvm.42"), "mixer::kernel");
  EXPECT_EQ(demangle("_ZN33_$LT$a..B$u20$as$u20$c..Clone$GT$5clone17h0123456789abcdefE"),
            "<a::B as c::Clone>::clone");
  EXPECT_EQ(demangle("_RNvCs1234_5mixer6kernel"), "mixer::kernel");
  EXPECT_EQ(demangle("_ZN5mixer6kernelEv"), "mixer::kernel()");
}

}  // namespace
}  // namespace truecost::wrapper
