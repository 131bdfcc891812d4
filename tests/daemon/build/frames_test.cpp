#include "daemon/build/frames.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/plan/stack_frames.h"
#include "support/files.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

Frames frames_with(std::uint64_t bytes, bool recursive) {
  const ScratchFolder logs;
  write_atomically(logs.path() / fmt::format("a{}", kFramesSuffix),
                   fmt::format("a.c:1:f.llvm.{0}\t{0}\tstatic\n", bytes));
  write_atomically(logs.path() / fmt::format("a{}", kRecursionSuffix), recursive ? "f\n" : "");
  Frames frames;
  frames.update({.log_directory = logs.path()}, /*with_names=*/true);
  return frames;
}

TEST(Frames, MayGrowUpToTheLimitWhichIsLowerWithRecursion) {
  for (const bool recursive : {false, true}) {
    const std::uint64_t most = 16 + (recursive ? kMostRecursiveFrameGrowth : kMostFrameGrowth);
    EXPECT_TRUE(frames_with(most, recursive).overgrown(frames_with(16, recursive)).empty());
    EXPECT_THAT(frames_with(most + 1, recursive).overgrown(frames_with(16, recursive)),
                testing::ElementsAre(testing::Pair("f", testing::HasSubstr("of f grows from 16"))));
  }
}

}  // namespace
}  // namespace truecost
