#include "daemon/perf/meter.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "daemon/binary/binary_image.h"
#include "daemon/binary/source_lines.h"
#include "support/cpus.h"
#include "support/demangle.h"
#include "support/error.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// What the workload spends by its own clock.
constexpr Seconds kWork{0.2};

Measurement run(const std::string& text, MeterOptions options = {}) {
  const Command command{text, {.environment = {"PATH=/usr/bin:/bin", "WORKLOAD=" WORKLOAD}}};
  Measurement measured = measure(command, options, {});
  EXPECT_TRUE(measured.completion.succeeded()) << measured.completion.standard_error;
  return measured;
}

MappedFile workload_in(const Measurement& measured) {
  const auto found = std::ranges::find(measured.files, fs::canonical(WORKLOAD), &MappedFile::path);
  return found == measured.files.end() ? MappedFile{} : *found;
}

TEST(Isolation, RunsAtOnceSeeTheirOwnProgramAndCanChangeNothing) {
  if (!run_command(
           {"unshare --user --map-root-user --mount true", {.environment = {"PATH=/usr/bin:/bin"}}},
           {})
           .succeeded()) {
    GTEST_SKIP() << "this machine allows no user namespaces";
  }
  const ScratchFolder folder;
  const fs::path program = folder.path() / "program";
  fs::copy_file("/bin/false", program);
  const auto isolated = [&](const std::string& text, const fs::path& stand_in) {
    return Command{text,
                   {.directory = folder.path(), .isolation = Isolation({{program, stand_in}})}};
  };
  const std::vector<Measurement> runs = measure_together(
      {isolated("./program hello", "/bin/echo"), isolated("./program here", WORKLOAD),
       isolated("echo > file", program),
       isolated("./program -c 'import socket; socket.socket()'", "/usr/bin/python3")},
      {.sample = true}, {});
  EXPECT_EQ(runs[0].completion.standard_output, "hello\n");
  EXPECT_LT(runs[0].task_clock, runs[1].task_clock);
  EXPECT_EQ(std::ranges::count(runs[1].files, program, &MappedFile::path), 1);
  EXPECT_THAT(runs[2].completion.standard_error, HasSubstr("Read-only file system"));
  EXPECT_THAT(runs[3].completion.standard_error, HasSubstr("Permission denied"));
  EXPECT_EQ(fs::file_size(program), fs::file_size("/bin/false"));
}

class MeterByPlace : public testing::TestWithParam<std::string> {};

TEST_P(MeterByPlace, TheWorkCountsAndIsAttributedToItsFunctions) {
  const Measurement measured = run("\"$WORKLOAD\" " + GetParam(), {.sample = true});
  EXPECT_GE(measured.task_clock, 0.95 * kWork);
  EXPECT_EQ(measured.parallel, GetParam() == "thread");

  const BinaryImage image(WORKLOAD);
  std::map<std::string, double> shares;
  for (const auto& [offset, count] : workload_in(measured).samples) {
    for (const Symbol* function : image.functions_at(offset)) {
      shares[function->unit + ':' + demangle(function->name)] +=
          count / static_cast<double>(measured.total_samples);
    }
  }
  EXPECT_NEAR(shares[":heavy"], 0.75, 0.15);
  EXPECT_NEAR(shares["workload.cpp:(anonymous namespace)::light()"], 0.25, 0.15);
}

INSTANTIATE_TEST_SUITE_P(, MeterByPlace, testing::Values("here", "thread", "child"),
                         [](const auto& place) { return place.param; });

TEST(Meter, EveryCommandOfAScriptCounts) {
  EXPECT_GE(run("\"$WORKLOAD\" | cat; (\"$WORKLOAD\" &  wait)").task_clock, 2 * 0.95 * kWork);
}

TEST(Meter, WaitingIsWallTimeAndNotCpuTime) {
  const Measurement measured = run("sleep 0.3");
  EXPECT_GE(measured.completion.wall, Seconds(0.3));
  EXPECT_LE(measured.task_clock, measured.completion.wall - Seconds(0.25));
}

TEST(Meter, ItKnowsWhatWasExecutedWithoutSampling) {
  const Measurement measured = run("\"$WORKLOAD\"");
  EXPECT_NE(workload_in(measured).inode, 0);
  EXPECT_EQ(measured.total_samples, 0);
  EXPECT_EQ(workload_in(run("cat \"$WORKLOAD\"")).inode, 0);
}

TEST(Meter, OnlyAPinnedRunLosesItsOtherCpus) {
  const std::string show = "grep Cpus_allowed_list /proc/self/status";
  EXPECT_EQ(run(show, {.pin = true}).completion.standard_output,
            fmt::format("Cpus_allowed_list:\t{}\n", preferred_cpu(allowed_cpus())));
  EXPECT_EQ(run("nproc").completion.standard_output, fmt::format("{}\n", allowed_cpus().size()));
}

TEST(Meter, CyclesComeFromAPmuOrNotAtAll) {
  EXPECT_EQ(run("true", {.pin = true}).hardware.has_value(), has_hardware_counters());
}

TEST(SourceLines, AHotInstructionNamesItsInlinedFrames) {
  const auto samples = workload_in(run("\"$WORKLOAD\"", {.sample = true})).samples;
  ASSERT_FALSE(samples.empty());
  const auto hottest =
      std::ranges::max_element(samples, {}, [](const auto& entry) { return entry.second; });
  const std::vector<SourceLine> frames = SourceLines(WORKLOAD).at(hottest->first);
  ASSERT_EQ(frames.size(), 2);
  EXPECT_EQ(frames[0].file, "workload.cpp");
  // `spin` stands above its callers.
  EXPECT_LT(frames[0].line, frames[1].line);
}

TEST(BinaryImage, StrippingChangesTheSymbolsAndNotTheCode) {
  const ScratchFolder folder;
  const fs::path copy = folder.path() / "stripped";
  run(fmt::format("strip \"$WORKLOAD\" -o '{}'", copy.string()));
  const BinaryImage whole(WORKLOAD);
  const BinaryImage stripped(copy);
  EXPECT_FALSE(whole.stripped());
  EXPECT_TRUE(stripped.stripped());
  EXPECT_EQ(whole.code_hash(), stripped.code_hash());
  EXPECT_NE(whole.code_hash(), BinaryImage("/bin/sh").code_hash());
}

TEST(BinaryImage, AScriptOrATruncatedProgramIsRefused) {
  const ScratchFolder folder;
  folder.write("script", "#!/bin/sh\n");
  EXPECT_THAT([&] { return BinaryImage(folder.path() / "script"); },
              ThrowsMessage<Error>(HasSubstr("is not a 64-bit little-endian ELF file")));
  fs::copy_file(WORKLOAD, folder.path() / "cut");
  fs::resize_file(folder.path() / "cut", 2000);
  EXPECT_THAT([&] { return BinaryImage(folder.path() / "cut"); },
              ThrowsMessage<Error>(HasSubstr("cannot read")));
}

TEST(BinaryImage, SymbolsAreSpelledAsInTheirSource) {
  EXPECT_EQ(demangle("_ZN5shape4areaEi"), "shape::area(int)");
  EXPECT_EQ(demangle("_QMshapesParea"), "shapes::area");
  EXPECT_EQ(demangle("_QQmain"), "main program");
  EXPECT_EQ(demangle("f"), "f");
}

}  // namespace
}  // namespace truecost
