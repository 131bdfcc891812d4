#include "daemon/binary/source_lines.h"

#include <gmock/gmock.h>

#include "daemon/binary/binary_image.h"
#include "support/process/process.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

TEST(SourceLines, NameAFileWithoutItsFolderWhereverItWasCompiledFrom) {
  const ScratchFolder folder;
  folder.write("a.c", "\nint one(void) { return 1; }\n");
  const std::filesystem::path image = folder.path() / "a.so";
  const std::string compile = CLANG " -O1 -gline-tables-only -shared -nostdlib -fuse-ld=lld " +
                              (folder.path() / "a.c").string() + " -o " + image.string();
  for (const std::filesystem::path& from : {folder.path(), std::filesystem::path("/usr")}) {
    ASSERT_TRUE(run_command({compile, {from}}, {}).succeeded());
    EXPECT_THAT(SourceLines(image).at(BinaryImage(image).functions().at(0).file_offset),
                testing::ElementsAre(SourceLine{.file = "a.c", .line = 2}));
  }
}

}  // namespace
}  // namespace truecost
