#include "daemon/tune/served_revision.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/plan/knobs.h"
#include "proto/marshal/marshal.h"
#include "support/files.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

using testing::ElementsAre;

StoredOverride width_of(std::int64_t id, const std::string& function,
                        const std::string& fingerprint, const std::string& definitions = "D") {
  return {{{.unit = "a.c",
            .function = function,
            .fingerprint = fingerprint,
            .knob = knob::kVectorizeWidth},
           8},
          id,
          id,
          "p",
          "cpu",
          "clang 22.1.8",
          "-O3",
          definitions};
}

Plan loose_width(int value) {
  return {{{.unit = "a.c", .function = "hot", .knob = knob::kVectorizeWidth}, value}};
}

/// One compile of a.c, with a hot function and a cold one.
class ServedRevisionTest : public testing::Test {
 protected:
  ServedRevisionTest() {
    const UnitLog log{
        .source = "a.c",
        .functions = {{.name = "hot", .fingerprint = "h"}, {.name = "cold", .fingerprint = "c"}}};
    write_atomically(folder_.path() / "a.json", to_json(log));
    unit_.watch("hot");
    unit_.update({.compile = key_, .log_directory = folder_.path()}, {});
  }

  ServedRevision revision(const std::vector<StoredOverride>& served) {
    return {{{&unit_, {"p", folder_.path(), served}}},
            units_,
            {{.symbol = "hot", .copies = {&unit_}}},
            {{}}};
  }

  ScratchFolder folder_;
  CompileKey key_{"clang 22.1.8", {"-O3"}, {{"a.c", "text", "D"}}};
  ServedRevision::Units units_;
  CompileUnit& unit_ = units_[key_];
};

TEST_F(ServedRevisionTest, WhatIsNotMeasuredIsInEveryCandidateAndStays) {
  const StoredOverride cold = width_of(2, "cold", "c");
  const ServedRevision served = revision({width_of(1, "hot", "h"), cold});
  EXPECT_EQ(served.measured(), loose_width(8));
  EXPECT_TRUE(unit_.request(loose_width(4), false, false).overrides.contains(cold));
  EXPECT_TRUE(unit_.request({}, false, false).overrides.empty());

  const PlanChange change = served.replacing_by(loose_width(4), "cpu", false);
  EXPECT_THAT(change.withdrawn, ElementsAre(1));
  ASSERT_EQ(change.added.size(), 1U);
  EXPECT_EQ(change.added[0].fingerprint, "h");
  EXPECT_THAT(served.keeping_only({}).withdrawn, ElementsAre(1));
  EXPECT_TRUE(served.keeping_only(served.measured()).withdrawn.empty());
}

TEST_F(ServedRevisionTest, AnEditedFunctionsOverrideGoesButNotOneForOtherDefinitions) {
  const ServedRevision served =
      revision({width_of(1, "hot", "before"), width_of(2, "hot", "variant", "E"),
                width_of(3, "elsewhere", "x")});
  EXPECT_TRUE(served.measured().empty());
  EXPECT_THAT(served.replacing_by(loose_width(4), "cpu", false).withdrawn, ElementsAre(1));
}

TEST_F(ServedRevisionTest, AnOverrideThatMayBeForAnotherFileOfTheNameStays) {
  folder_.write("one/a.c", "");
  folder_.write("two/a.c", "");
  EXPECT_TRUE(revision({width_of(1, "hot", "other")})
                  .replacing_by(loose_width(4), "cpu", false)
                  .withdrawn.empty());
}

TEST_F(ServedRevisionTest, ConsentToChangeFloatingPointStaysWithItsOverrideAlone) {
  StoredOverride freed = width_of(1, "hot", "h");
  freed.fp_as_flags_allow = true;
  const ServedRevision served = revision({freed});
  EXPECT_TRUE(unit_.bind(served.measured(), false).begin()->first.fp_as_flags_allow);
  EXPECT_FALSE(unit_.bind(loose_width(4), false).begin()->first.fp_as_flags_allow);
}

}  // namespace
}  // namespace truecost
