// Properties of the two readers that take whatever users type.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "client/config/plan_file.h"
#include "client/wrapper/command/code_text.h"
#include "client/wrapper/command/invocation.h"
#include "models/plan/catalogue.h"
#include "models/plan/flags.h"
#include "support/error.h"

namespace truecost {
namespace {

using Words = std::vector<std::string>;
using wrapper::Invocation;

template <typename Range>
auto any_of(const Range& range) {
  return range[*rc::gen::resize(rc::kNominalSize,
                                rc::gen::inRange<std::size_t>(0, std::size(range)))];
}

std::size_t count_below(std::size_t limit) { return *rc::gen::inRange<std::size_t>(0, limit); }

std::string awkward_name() {
  std::string name = "n";
  for (std::size_t left = count_below(6); left > 0; --left)
    name += any_of(Words{"a", " ", "\"", "'", "\\", "\n", "\r", "\t", "#", "]]", "=", "é", "\x7f"});
  return name;
}

PlanSet any_plan_set() {
  Plan plan;
  for (std::size_t left = 1 + count_below(12); left > 0; --left) {
    const Knob& knob = any_of(knobs());
    const bool in_file = knob.scope == Scope::kFile;
    const bool counts = knob.name == "profile.counts";
    plan[{.layer = in_file ? Layer::kFile : Layer::kFunction,
          .unit = awkward_name(),
          .function = in_file ? "" : awkward_name(),
          .fingerprint = fmt::format("{:x}", *rc::gen::arbitrary<std::uint64_t>()),
          .site = knob.scope == Scope::kSite ? awkward_name() : "",
          .knob = knob,
          .counts = counts ? "hot 2; calls 1k; 0: a\"\\=5" : ""}] =
        any_of(std::array{knob.min, counts ? knob.min : knob.max});
  }
  return {.target = awkward_name(),
          .llvm_version = "22.1.8",
          .plugin_version = "1",
          .compiles = {{"clang", flags_key_of_text(awkward_name()), plan}},
          .workloads = {{.start = awkward_name(), .runs = {awkward_name()}, .metric = "wall"}}};
}

PlanSet read_back(const std::string& text) {
  const std::string file = fmt::format("{}/plan-{}", testing::TempDir(), ::getpid());
  const std::unique_ptr<const char, int (*)(const char*)> removal(file.c_str(), ::unlink);
  std::ofstream(file) << text;
  return read_plan_file(file);
}

RC_GTEST_PROP(PlanFile, ReadsBackWhatWasWritten, ()) {
  const PlanSet set = any_plan_set();
  const std::string text = plan_file_text(set);
  const PlanSet read = read_back(text);
  RC_ASSERT(plan_file_text(read) == text);
  RC_ASSERT(read.target == set.target && read.compiles.size() == 1U);
  RC_ASSERT(read.compiles[0].flags == set.compiles[0].flags);
  RC_ASSERT((read.compiles[0].plan == set.compiles[0].plan));
}

RC_GTEST_PROP(PlanFile, IsRefusedWithItsLineOrFitsTheCatalogueWhenDamaged, ()) {
  std::string text = plan_file_text(any_plan_set());
  for (std::size_t left = 1 + count_below(3); left > 0; --left) {
    const std::size_t place =
        *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, text.size()));
    text.replace(place, count_below(4),
                 any_of(Words{"", "9", "-", "\"", "[", "{", ",", "\n", "\xff", "x"}));
  }
  PlanSet set;
  try {
    set = read_back(text);
  } catch (const Error& refusal) {
    const std::string message = refusal.what();
    RC_ASSERT(message.find(fmt::format("plan-{}:", ::getpid())) != std::string::npos ||
              message.find("is cut off") != std::string::npos);
  }
  for (const CompilePlans& plans : set.compiles) {
    RC_ASSERT(!plans.plan.empty());
    for (const auto& [key, value] : plans.plan) check_override(key, value);
  }
}

RC_GTEST_PROP(PlanFile, IsNeverTakenForWholeWhenItIsCutOff, ()) {
  const std::string text = plan_file_text(any_plan_set());
  const std::size_t length =
      *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, text.size() - 1));
  RC_ASSERT_THROWS_AS(read_back(text.substr(0, length)), Error);
}

TEST(Flags, TheirKeyHoldsOnlyWhatChangesAFunctionsCode) {
  EXPECT_EQ(flags_key({"-march=x", "-std=c11", "-O2", "-fPIC", "-O3", "-fvisibility=hidden"}),
            flags_key({"-O3", "-fPIC", "-march=x"}));
  EXPECT_NE(flags_key({"-fwrapv", "-fno-wrapv"}), flags_key({"-fno-wrapv", "-fwrapv"}));
  EXPECT_NE(flags_key({"-mllvm", "-a", "-mllvm", "-b"}), flags_key({"-mllvm", "-b"}));
}

TEST(CodeText, LosesCommentsAndSpacingButNothingInALiteral) {
  using wrapper::without_comments;
  EXPECT_EQ(without_comments("// a\n\nint  x; /* b\n */ int y;\r\n", false), "int x; int y;");
  EXPECT_EQ(without_comments(R"(f("//  \"/*", '"');)", false), R"(f("//  \"/*", '"');)");
  EXPECT_EQ(without_comments("x = 1 ! a\n!$omp simd\n", true), "x = 1\n!$omp simd");
}

RC_GTEST_PROP(Invocation, TakesAnyWordsAndKeepsPathsOutOfTheKey, ()) {
  const Words starts = {"",      "",        "-",         "--",        "-o",   "-x",   "-f",
                        "-m",    "-O",      "-mllvm",    "-Xclang",   "-Wl,", "-Wp,", "-MF",
                        "-flto", "-target", "--target=", "-fuse-ld=", "-c",   "-s",   "-Xarch_"};
  Words words;
  for (std::size_t left = count_below(12); left > 0; --left)
    words.push_back(any_of(starts) +
                    any_of(Words{"", "", "a.c", "x=/y", *rc::gen::arbitrary<std::string>()}));
  RC_PRE(
      std::ranges::none_of(words, [](const std::string& word) { return word.starts_with('@'); }));
  const Invocation invocation = Invocation::parse(words);
  for (const std::string& flag : invocation.codegen_flags)
    RC_ASSERT(flag.find('/') == std::string::npos);
  for (const wrapper::SourceFile& source : invocation.sources)
    RC_ASSERT(std::ranges::count(words, source.path.string()) > 0);
}

RC_GTEST_PROP(Invocation, IsNotSwayedByOptionsThatLeaveTheCodeAlone, ()) {
  const std::vector<Words> relevant = {
      {"-O2"}, {"-march=native"}, {"-mllvm", "-x=1"}, {"-fPIC"}, {"-std=c11"}};
  const std::vector<Words> idle = {{"-Wall"},     {"-I", "-O0"},       {"-Ib.c"},
                                   {"-D", "c.c"}, {"-MF", "-flto"},    {"-isystem", "/x"},
                                   {"-o", "d.c"}, {"-include", "e.c"}, {"-pipe"}};
  Words words = {"-O3"};
  Words key = words;
  for (std::size_t left = count_below(12); left > 0; --left) {
    const Words kept = any_of(relevant);
    key.insert(key.end(), kept.begin(), kept.end());
    for (const Words& option : {any_of(idle), kept})
      words.insert(words.end(), option.begin(), option.end());
  }
  words.insert(words.end(), {"-c", "a.c"});
  const Invocation invocation = Invocation::parse(words);
  RC_ASSERT(invocation.codegen_flags == key);
  RC_ASSERT(!invocation.pass_through && invocation.sources.size() == 1U);
}

}  // namespace
}  // namespace truecost
