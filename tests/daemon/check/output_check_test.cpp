#include "daemon/check/output_check.h"

#include <gmock/gmock.h>

#include "support/error.h"
#include "support/printable.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kSame = "same";

Completion printing(const std::string& output, const std::string& errors = "") {
  return {.standard_output = output, .standard_error = errors};
}

auto refused_with(const char* message) { return ThrowsMessage<Error>(HasSubstr(message)); }

class Check : public testing::Test {
 protected:
  Workload& workload() { return workload_; }
  OutputRules& rules() { return workload_.output; }
  [[nodiscard]] const ScratchFolder& folder() const { return folder_; }

  OutputCheck learn(const Completion& baseline) {
    OutputCheck check(workload_, surroundings());
    check.learn_baseline(baseline, {});
    return check;
  }

  std::string compare(const std::string& baseline, const std::string& candidate) {
    return learn(printing(baseline)).difference(printing(candidate), {}).value_or(kSame);
  }

  /// Runs both shell commands, as a job would.
  std::string compare_runs(const std::string& baseline, const std::string& candidate) {
    OutputCheck check(workload_, surroundings());
    check.prepare();
    check.learn_baseline(run_command({baseline, surroundings()}, {}), {});
    check.prepare();
    return check.difference(run_command({candidate, surroundings()}, {}), {}).value_or(kSame);
  }

  double cost(const std::string& output, const std::string& errors = "") {
    return learn(printing(output, errors)).score_cost(printing(output, errors));
  }

 private:
  [[nodiscard]] Surroundings surroundings() const {
    return {folder_.path(), {"PATH=/usr/bin:/bin"}};
  }

  ScratchFolder folder_;
  Workload workload_;
};

TEST_F(Check, ADifferenceShowsItsLineFromBothRuns) {
  EXPECT_EQ(compare("a\nsum 1\nz\n", "a\nsum 1\nz\n"), kSame);
  EXPECT_EQ(compare("a\nsum 1\nz\n", "a\nsum 2\nz\n"),
            "standard output differs in line 2\n  baseline: sum 1\n  this run: sum 2");
  EXPECT_THAT(compare("a\nb\n", "a\n"), HasSubstr("this run: (nothing more)"));
  EXPECT_THAT(compare("a\n", "a"), HasSubstr("this run: a(nothing more)"));
  EXPECT_THAT(compare("\1\2\3", "\1\2\4"), HasSubstr("differs at byte 2"));
}

TEST_F(Check, StatusAndStandardErrorCountToo) {
  EXPECT_THAT(compare_runs("true", "exit 1"), HasSubstr("exited with status 1, but the baseline"));
  EXPECT_THAT(compare_runs("echo a >&2", "echo b >&2"), HasSubstr("standard error differs"));
}

TEST_F(Check, AProgressDisplayCountsByWhatItLeavesOnTheScreen) {
  EXPECT_EQ(compare("10%\r70%\rdone\n", "40%\rdone\n"), kSame);
  EXPECT_EQ(compare("working\r\033[Kok\n", "still working\r\033[Kok\n"), kSame);
  EXPECT_NE(compare("sum 1\r\n", "sum 2\r\n"), kSame);
}

TEST_F(Check, AMaskHidesItsMatchAndNotItsLine) {
  rules().masks.emplace_back("[0-9.]+ ms");
  EXPECT_EQ(compare("took  9.5 ms, sum 7\n", "took 10.25 ms, sum 7\n"), kSame);
  EXPECT_THAT(compare("took 9.5 ms, sum 7\n", "took 9.5 ms, sum 8\n"),
              HasSubstr("this run: took<masked>, sum 8"));
  EXPECT_NE(compare("took 9.5 ms\n", "took \n"), kSame);
}

TEST_F(Check, MasksMayOverlapAndAnchorAtEachLine) {
  rules().masks.emplace_back("^pid \\d+");
  rules().masks.emplace_back("\\d+ at \\d+$");
  rules().masks.emplace_back("q*");
  EXPECT_EQ(compare("x\npid 1 at 2\ny\n", "x\npid 34 at 56\ny\n"), kSame);
  EXPECT_NE(compare("the pid 1\n", "the pid 2\n"), kSame);
}

TEST_F(Check, BadRulesAreRefusedWithTheirOption) {
  const auto start = [&] { learn({}); };
  rules().masks.emplace_back("(?<=a)b");
  EXPECT_THAT(start, refused_with("--mask '(?<=a)b' is not a regular expression"));
  rules() = {};
  rules().tolerance = 1;
  EXPECT_THAT(start, refused_with("--tolerance is a fraction"));
  rules() = {};
  workload().maximize = "[0-9]+ MB/s";
  EXPECT_THAT(start, refused_with("needs parentheses around the number"));
}

TEST_F(Check, AToleranceAppliesToEachNumberInAnyNotation) {
  rules().tolerance = 1e-6;
  EXPECT_EQ(compare("x=1.0000001, y=-250.0\n", "x=1.0000002, y=-250.0001\n"), kSame);
  EXPECT_EQ(compare("  9.9999999 s\n", " 10.0000001 s\n"), kSame);
  EXPECT_EQ(compare("0.12345678D+03 1e3 2.0000001kg", "0.12345679D+03 1000 2.0000002kg"), kSame);
  EXPECT_EQ(compare("0.0 nan inf", "-0.0 nan inf"), kSame);
  EXPECT_THAT(compare("1.0\n2.0\n", "1.0000001\n2.001\n"), HasSubstr("differs in line 2"));
  EXPECT_NE(compare("1.0", "-1.0"), kSame);
  EXPECT_NE(compare("1.0", "nan"), kSame);
  EXPECT_NE(compare("1.0 kg", "1.0 mg"), kSame);
  EXPECT_NE(compare("1 2", "1 2 3"), kSame);
}

TEST_F(Check, AToleranceDoesNotBlurAHash) {
  rules().tolerance = 1e-6;
  EXPECT_NE(compare("crc a123456789\n", "crc a123456788\n"), kSame);
  EXPECT_NE(compare("crc 123456789a\n", "crc 123456788a\n"), kSame);
  EXPECT_NE(compare("crc 0x123456789\n", "crc 0x123456788\n"), kSame);
}

TEST_F(Check, AFileMustBeWrittenAnewAndAlike) {
  rules().compare_files.emplace_back("out");
  EXPECT_EQ(compare_runs("echo 1 >out", "echo 1 >out"), kSame);
  EXPECT_THAT(compare_runs("echo 1 >out", "echo 2 >out"), HasSubstr("out differs in line 1"));
  EXPECT_EQ(compare_runs("echo 1 >out", "true"), "out was not written");
  EXPECT_THAT([&] { compare_runs("true", "true"); }, refused_with("the run did not write out"));
}

TEST_F(Check, AFileThatWasThereBeforeIsNeverRemoved) {
  folder().write("data", "b\na\n");
  rules().compare_files.emplace_back("data");
  EXPECT_EQ(compare_runs("sort -o data data", "sort -o data data"), kSame);
  EXPECT_EQ(std::filesystem::file_size(folder().path() / "data"), 4);
}

TEST_F(Check, AFileThatTheRunAppendsToStartsEmptyEachTime) {
  rules().compare_files.emplace_back("log");
  EXPECT_EQ(compare_runs("echo 1 >>log", "echo 1 >>log"), kSame);
}

TEST_F(Check, MasksAndToleranceReachIntoFiles) {
  rules().compare_files.emplace_back("out");
  rules().masks.emplace_back("at \\d+");
  rules().tolerance = 0.01;
  EXPECT_EQ(compare_runs("echo at 1: 5.00 >out", "echo at 22: 5.01 >out"), kSame);
  EXPECT_NE(compare_runs("printf '\\0 5.00' >out", "printf '\\0 5.01' >out"), kSame);
}

TEST_F(Check, ACheckCommandJudgesTheOutputInsteadOfTheComparison) {
  rules().check_command = "grep -q PASS || { echo no good; exit 4; }";
  EXPECT_EQ(compare("PASS 1\n", "PASS 2\n"), kSame);
  EXPECT_THAT(compare("PASS\n", "FAIL\n"), HasSubstr("status 4; its output ends:\n  no good"));
  EXPECT_THAT([&] { compare("FAIL\n", "PASS\n"); }, refused_with("on the untuned build"));
}

TEST_F(Check, ItKnowsWhenOnlyTheExitStatusIsLeft) {
  rules().masks.emplace_back("[0-9.]+ ms");
  EXPECT_TRUE(learn({}).checks_only_exit_status());
  EXPECT_TRUE(learn(printing("time: 12 ms\n")).checks_only_exit_status());
  EXPECT_FALSE(learn(printing("time: 12 ms, sum 7\n")).checks_only_exit_status());
  EXPECT_FALSE(learn(printing("", "ok\n")).checks_only_exit_status());
  rules().check_command = "true";
  EXPECT_FALSE(learn({}).checks_only_exit_status());
}

TEST_F(Check, AScoreBecomesACostAndIsMasked) {
  EXPECT_FALSE(learn(printing("4 MB/s")).has_score());
  workload().maximize = "([0-9.]+) MB/s";
  EXPECT_DOUBLE_EQ(cost("4 MB/s\n"), 0.25);
  EXPECT_DOUBLE_EQ(cost("2 MB/s\n", "8 MB/s\n"), 0.25);
  EXPECT_DOUBLE_EQ(cost("1 MB/s\r4 MB/s\r"), 0.25);
  EXPECT_EQ(compare("size 9, 4 MB/s\n", "size 9, 15.5 MB/s\n"), kSame);
  EXPECT_NE(compare("size 9, 4 MB/s\n", "size 8, 4 MB/s\n"), kSame);
}

TEST_F(Check, AScoreIsReadAsProgramsPrintIt) {
  workload().minimize = "took (\\S+)";
  EXPECT_DOUBLE_EQ(cost("took 1,234.5"), 1234.5);
  EXPECT_DOUBLE_EQ(cost("took 12,5"), 12.5);
  EXPECT_DOUBLE_EQ(cost("took 12.5."), 12.5);
  EXPECT_DOUBLE_EQ(cost("took +2.5E-3"), 0.0025);
  EXPECT_DOUBLE_EQ(cost("took 0.25D+01"), 2.5);
  for (const char* output : {"took 0", "took -1", "took nan", "took 3x", "took 1.234,5"}) {
    EXPECT_THAT([&] { cost(output); }, refused_with("must be a number above zero")) << output;
  }
  EXPECT_THAT([&] { cost("usage: a\n"); }, refused_with("its output ends:\n  usage: a"));
}

std::string benchmark_json(double time, const std::string& more = "") {
  return fmt::format(R"({{
  "context": {{"date": "{0}", "load_avg": [{0}]}},
  "benchmarks": [
    {{"name": "BM_a", "iterations": {0}, "real_time": {0}, "time_unit": "ms", {1}
     "bytes_per_second": {0}}},
    {{"name": "BM_a_stddev", "aggregate_name": "stddev", "real_time": 77, "time_unit": "ms"}},
    {{"name": "BM_b", "real_time": 1000, "time_unit": "us"}}
  ]
}})",
                     time, more);
}

TEST_F(Check, GoogleBenchmarksTimesAreTheScoreAndNotAResult) {
  const OutputCheck check = learn(printing(benchmark_json(4)));
  EXPECT_TRUE(check.has_score());
  EXPECT_TRUE(check.checks_only_exit_status());
  EXPECT_NEAR(check.score_cost(printing(benchmark_json(9))), 0.003, 1e-12);
  EXPECT_EQ(compare(benchmark_json(4), benchmark_json(9)), kSame);
  EXPECT_NE(compare(benchmark_json(4), benchmark_json(4).substr(0, 150)), kSame);
}

TEST_F(Check, GoogleBenchmarksCountersErrorsAndSurroundingTextAreResults) {
  EXPECT_THAT(compare(benchmark_json(4, R"("sum": 1,)"), benchmark_json(9, R"("sum": 2,)")),
              HasSubstr("this run: BM_a sum: 2"));
  EXPECT_EQ(compare(benchmark_json(4, R"("x": NaN,)"), benchmark_json(9, R"("x": NaN,)")), kSame);
  EXPECT_NE(compare(benchmark_json(4), benchmark_json(4, R"("error_occurred": true,)")), kSame);
  EXPECT_EQ(compare("a\n" + benchmark_json(4) + "\nz", "a\n" + benchmark_json(9) + "\nz"), kSame);
  EXPECT_NE(compare(benchmark_json(4) + "\nsum 1", benchmark_json(4) + "\nsum 2"), kSame);
}

TEST_F(Check, GoogleBenchmarksCountersAreNoResultsWhereTheyVaryByThemselves) {
  const auto report = [](int rate, int sum) {
    return printing(benchmark_json(4, fmt::format(R"("rate": {}, "sum": {},)", rate, sum)));
  };
  OutputCheck check = learn(report(1, 7));
  EXPECT_THAT(check.ignore_unsteady_counters(report(2, 7)), testing::ElementsAre("rate"));
  EXPECT_FALSE(check.difference(report(3, 7), {}));
  EXPECT_TRUE(check.difference(report(1, 8), {}));
}

TEST(Printable, KeepsUtf8AndDisarmsAllElse) {
  EXPECT_EQ(printable("größe\t✓\n"), "größe\t✓\n");
  EXPECT_EQ(printable("\033[2J\xff\r"), R"(\x1b[2J\xff\x0d)");
  EXPECT_EQ(printable_end("first line\nsecond\nthird\n", 14), "...\nsecond\nthird");
}

}  // namespace
}  // namespace truecost
