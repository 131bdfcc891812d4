#include "daemon/binary/hot_loop.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace truecost {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

constexpr const char* kNest = R"(
0000000000001100 <f>:
    1100:      	xorl	%eax, %eax
    1102:      	callq	0x1030 <g@plt>
    1107:      	vpaddd	0x2f10(%rip), %ymm0, %ymm0 # 0x4020 <table>
    110f:      	je	0x1117 <f+0x17>
    1111:      	jne	0x1107 <f+0x7>
    1113:      	jb	0x1102 <f+0x2>
    1115:      	jmp	0x1115 <f+0x15>
    1117:      	retq
)";

TEST(HotLoop, IsTheInnerOneAndHasNoAddresses) {
  EXPECT_THAT(hot_loop(kNest, {{0x2, 30}, {0x7, 60}}),
              ElementsAre("L1:", "  vpaddd      data(%rip), %ymm0, %ymm0",
                          "  je          elsewhere", "  jne         L1"));
}

TEST(HotLoop, IsTheOuterOneOrAllWhereTheTimeIsThere) {
  EXPECT_EQ(hot_loop(kNest, {{0x2, 90}, {0x7, 10}}).at(1), "  callq       g@plt");
  EXPECT_THAT(hot_loop(kNest, {{0x0, 90}, {0x7, 10}}), SizeIs(12));
}

TEST(HotLoop, IsTheHottestOfSeveralThatShareTheTime) {
  const char* listing = R"(
    0: pushq %rbp
    1: jne 0x1 <f+0x1>
    3: jb 0x3 <f+0x3>
    5: ja 0x5 <f+0x5>
    7: retq)";
  EXPECT_THAT(hot_loop(listing, {{0, 5}, {1, 30}, {3, 35}, {5, 30}}),
              ElementsAre("L1:", "  jb          L1"));
}

TEST(HotLoop, ReadsAArch64) {
  const char* listing =
      " 7a0: \tmov\tx8, #0x0 // =0\n 7a4: \tadd\tx8, x8, #0x4\n 7a8: \tcbnz\tx8, 0x7a4 <f+0x4>\n";
  EXPECT_THAT(hot_loop(listing, {{4, 1}}),
              ElementsAre("L1:", "  add         x8, x8, #0x4", "  cbnz        x8, L1"));
}

}  // namespace
}  // namespace truecost
