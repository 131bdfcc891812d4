#include "daemon/store/secrets.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/error.h"
#include "tests/scratch_folder.h"

namespace truecost {
namespace {

class SecretsTest : public testing::Test {
 protected:
  SecretsTest() { caller.directory = folder.path(); }

  static Workload building(const std::string& command) {
    Workload workload;
    workload.build = command;
    return workload;
  }

  [[nodiscard]] std::string stored(const std::string& command) const {
    return Secrets(caller, building(command)).hide(building(command)).build;
  }

 public:
  ScratchFolder folder;
  Surroundings caller;
};

TEST_F(SecretsTest, HidesWhatACommandAssignsUnderAnyName) {
  for (const std::string form : {"x=@ ./a", "A=1 x=@ ./a", "cd b && x='@' ./a", "(x=\"@\"; ./a)",
                                 "env -i x=@ ./a", "export A=1 x=@", "make -j x=@", "env 'x=@' ./a",
                                 "sh -c 'x=@ ./a'", "if x=@ ./a; then :; fi", "true\nx=@ ./a",
                                 "A=1 \\\n x=@ ./a", "bash -ec \"cd b; x='@' ./a\""}) {
    const auto with = [&](const char* value) {
      return std::string(form).replace(form.find('@'), 1, value);
    };
    EXPECT_EQ(stored(with("/s3cret:@=+")), with("[hidden $x]"));
  }
  EXPECT_EQ(stored("./deploy KEY='two words'"), "./deploy KEY='[hidden $KEY]'");
  EXPECT_EQ(stored("K=one\"$2\"'three' ./a"), "K=[hidden $K] ./a");
  EXPECT_EQ(stored("K=${K:-fallback} ./a"), "K=[hidden $K] ./a");
}

TEST_F(SecretsTest, KeepsWhatIsNoSecret) {
  folder.write("large.dat", "");
  caller.environment.emplace_back("PATH=/usr/bin:/bin");
  caller.environment.emplace_back("CC=truecost-cc clang-22");
  caller.environment.push_back("HERE=" + folder.path().string());
  for (const std::string& command : std::vector<std::string>{
           "make CC='truecost-cc clang-22' CFLAGS=\"-O3 -march=native\" V=1",
           "DATA=large.dat SUM=sha256sum ./a size=1000000 --mode=decode",
           "KEY=$(cat key) B=\"$OTHER\" ./a", "cd " + folder.path().string()}) {
    EXPECT_EQ(stored(command), command);
  }
}

TEST_F(SecretsTest, HidesValuesThatOverlapOrSpanLines) {
  for (const char* entry :
       {"A=abcdefgh", "B=defghijk", "C=abcdef", "D=hidden", "PEM=first line\nsecond line"})
    caller.environment.emplace_back(entry);
  EXPECT_EQ(stored("x abcdefghijk abcdef"), "x [hidden $A][hidden $B] [hidden $C]");
  EXPECT_EQ(Secrets(caller, {}).hide("got:\n  first line\n  second line"),
            "got:\n  [hidden $PEM]\n  [hidden $PEM]");
}

TEST_F(SecretsTest, ResumingNeedsEachValueAgain) {
  caller.environment.emplace_back("K=from-the-shell");
  const std::string command = "K=first-typed ./a; K=second-typed ./a";
  const Workload hidden = building(stored(command));
  EXPECT_THAT([&] { reveal_secrets(hidden, caller); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("set K_2 and K_3")));
  caller.environment.emplace_back("K_2=first-typed");
  caller.environment.emplace_back("K_3=second-typed");
  EXPECT_EQ(reveal_secrets(hidden, caller).build, command);
}

}  // namespace
}  // namespace truecost
