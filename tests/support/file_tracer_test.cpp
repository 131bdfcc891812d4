#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/process/process.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class FileTracerTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!run_command({.text = ":", .trace_files = true}, {}).files)
      GTEST_SKIP() << "this system does not let files be traced";
  }

  FileUses trace(const std::string& text) const {
    folder.write("data", "b\na\n");
    const auto file = folder.path() / "data";
    std::filesystem::last_write_time(file, last_write_time(file) - std::chrono::hours(1));
    const Completion done = run_command(
        {.text = text,
         .surroundings = {.directory = folder.path(), .environment = {"PATH=/usr/bin:/bin"}},
         .trace_files = true},
        {});
    EXPECT_TRUE(done.succeeded()) << text << done.standard_error;
    return done.files.value();
  }

  [[nodiscard]] std::vector<std::string> names(const Paths& files) const {
    std::vector<std::string> ours;
    for (const std::filesystem::path& file : files) {
      if (file.native().starts_with(folder.path().native()))
        ours.push_back(file.lexically_relative(folder.path()));
    }
    return ours;
  }

 public:
  ScratchFolder folder;
};

TEST_F(FileTracerTest, NamesWhatAnyProcessReadAndWroteByItsWholePath) {
  const FileUses uses = trace(
      "mkdir sub && cd sub && cat ../data missing > draft; sh -c 'mv draft ./out'; echo > "
      "/dev/null");
  EXPECT_THAT(names(uses.read), ElementsAre("data"));
  EXPECT_THAT(names(uses.written), ElementsAre("sub/out"));
  EXPECT_THAT(uses.rewritten, IsEmpty());
  EXPECT_THAT(uses.changed_by_others, IsEmpty());
}

TEST_F(FileTracerTest, SeesEachWayToRewriteAnInput) {
  for (const char* text :
       {"sort data -o data", "sed -i s/a/c/ data", "cat data; echo >> data", "gzip data",
        "sort data > new; mv new data", "exec 3<> data; read line <&3; echo more >&3",
        "ln -s data link; cat link; echo > data"}) {
    EXPECT_THAT(names(trace(text).rewritten), ElementsAre("data")) << text;
  }
}

TEST_F(FileTracerTest, TakesNoOutputOrScratchFileForARewrittenInput) {
  for (const char* text : {"date > data", "date >> data", "date > data; sort data -o data",
                           "rm data; date > data", "date 1<> data; cat data",
                           "cp data copy; cp copy data", "cat data; touch data", "cat <> data"}) {
    EXPECT_THAT(trace(text).rewritten, IsEmpty()) << text;
  }
}

TEST_F(FileTracerTest, TellsANewDateFromAWrite) {
  const FileUses uses = trace("cat data; touch data");
  EXPECT_THAT(names(uses.touched), ElementsAre("data"));
  EXPECT_THAT(names(uses.written), IsEmpty());
  EXPECT_THAT(uses.changed_by_others, IsEmpty());
}

TEST_F(FileTracerTest, CountsAFileAsWrittenWhenItsFolderIsMovedIntoPlace) {
  EXPECT_TRUE(trace("mkdir new; date > new/x; mv new done").wrote(folder.path() / "done/x"));
}

}  // namespace
}  // namespace truecost
