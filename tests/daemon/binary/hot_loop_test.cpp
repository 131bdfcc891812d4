#include "daemon/binary/hot_loop.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "daemon/binary/disassembly.h"
#include "support/process/process.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::EndsWith;

// Each part of a function is known by what it calls.
constexpr const char* kSource = R"(
int before(void), outer(void), inner(void), first(void), second(void), third(void);
static volatile int total;
__attribute__((noinline)) static int own(void) { return total; }

void nest(void) {
  before();
  do {
    while (inner()) {}
  } while (outer());
}
void three_loops(void) {
  before();
  while (first()) {}
  while (second()) {}
  while (third()) {}
}
void two_exits(void) {
  while (own() && inner()) total = 0x123;
}
#define TEN(x) x x x x x x x x x x
void straight(void) { TEN(TEN(TEN(before();))) }
)";

using Listing = std::vector<std::string>;

class HotLoop : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    folder_.write("a.c", kSource);
    const Completion built = run_command(
        {CLANG " -O1 -shared -fPIC -nostdlib -fuse-ld=lld a.c -o a.so --target=" + GetParam() +
             "-linux-gnu",
         {folder_.path()}},
        {});
    ASSERT_TRUE(built.succeeded()) << built.standard_error;
  }

  /// With the samples on the calls of the named functions.
  [[nodiscard]] Listing listing(const std::string& name,
                                const std::map<std::string, double>& heat) const {
    const std::filesystem::path file = folder_.path() / "a.so";
    const BinaryImage image(file);
    const Symbol& function = *std::ranges::find(image.functions(), name, &Symbol::name);
    std::map<std::uint64_t, double> samples;
    for (const Instruction& instruction : disassemble(file, function)) {
      if (heat.contains(instruction.callee))
        samples[instruction.address - function.address] = heat.at(instruction.callee);
    }
    return hot_loop(file, function, samples);
  }

  static Listing stubs_called(const Listing& lines) {
    Listing names;
    for (const std::string& line : lines) {
      if (line.ends_with("@plt")) names.push_back(line.substr(line.rfind(' ') + 1));
    }
    return names;
  }

 private:
  ScratchFolder folder_;
};

TEST_P(HotLoop, IsTheInnerOneWithLabelsForAddresses) {
  const std::map<std::string, Listing> expected = {
      {"x86_64",
       {"L1:", "  callq       inner@plt", "  testl       %eax, %eax", "  jne         L1"}},
      {"aarch64", {"L1:", "  bl          inner@plt", "  cbnz        w0, L1"}}};
  EXPECT_EQ(listing("nest", {{"outer@plt", 30}, {"inner@plt", 60}}), expected.at(GetParam()));
}

TEST_P(HotLoop, IsTheOuterOneOrAllWhereTheTimeIsThere) {
  EXPECT_THAT(stubs_called(listing("nest", {{"outer@plt", 90}, {"inner@plt", 10}})),
              ElementsAre("inner@plt", "outer@plt"));
  EXPECT_THAT(stubs_called(listing("nest", {{"before@plt", 90}, {"inner@plt", 10}})),
              ElementsAre("before@plt", "inner@plt", "outer@plt"));
}

TEST_P(HotLoop, IsTheHottestOfSeveralThatShareTheTime) {
  const Listing lines = listing(
      "three_loops", {{"before@plt", 5}, {"first@plt", 30}, {"second@plt", 35}, {"third@plt", 30}});
  EXPECT_THAT(stubs_called(lines), ElementsAre("second@plt"));
}

TEST_P(HotLoop, NamesWhatLiesOutsideIt) {
  const Listing lines = listing("two_exits", {{"own", 1}});
  EXPECT_THAT(lines, Contains(EndsWith(" own")));
  EXPECT_THAT(lines, Contains(EndsWith(" elsewhere")));
}

TEST_P(HotLoop, HidesWhereDataLies) {
  EXPECT_THAT(listing("own", {}),
              Contains(ContainsRegex(R"(movl +data\(%rip\), %eax$|adrp +x8, data$)")));
}

TEST_P(HotLoop, IsCutShortWhereItIsLong) {
  const Listing lines = listing("straight", {});
  ASSERT_EQ(lines.size(), 401);
  EXPECT_THAT(lines.back(), ContainsRegex("and 60[0-9] more"));
}

INSTANTIATE_TEST_SUITE_P(On, HotLoop, testing::Values("x86_64", "aarch64"));

}  // namespace
}  // namespace truecost
