#include "support/cpus.h"

#include <gmock/gmock.h>

#include "tests/scratch_folder.h"

namespace truecost {
namespace {

TEST(Cpus, TheLastOfTheFastestKindIsPreferred) {
  const ScratchFolder sys;
  EXPECT_EQ(preferred_cpu({0, 1, 2}, sys.path()), 2);
  sys.write("devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "5000000\n");
  sys.write("devices/system/cpu/cpu1/cpufreq/cpuinfo_max_freq", "5000000\n");
  sys.write("devices/system/cpu/cpu2/cpufreq/cpuinfo_max_freq", "3800000\n");
  EXPECT_EQ(preferred_cpu({0, 1, 2}, sys.path()), 1);
  EXPECT_EQ(preferred_cpu({2}, sys.path()), 2);
}

TEST(Cpus, SeparateCoresShareNoCoreAndLeaveOutTheSlowKind) {
  const ScratchFolder sys;
  EXPECT_EQ(separate_cores({0, 1}, sys.path()), (std::vector<unsigned>{1, 0}));
  const auto describe = [&](const std::string& cpu, const char* kilohertz, const char* siblings) {
    sys.write("devices/system/cpu/cpu" + cpu + "/cpufreq/cpuinfo_max_freq", kilohertz);
    sys.write("devices/system/cpu/cpu" + cpu + "/topology/thread_siblings_list", siblings);
  };
  describe("0", "5000000", "0-1");
  describe("1", "5000000", "0-1");
  describe("2", "4900000", "2-3");
  describe("3", "4900000", "2-3");
  describe("4", "3800000", "4");
  EXPECT_EQ(separate_cores({0, 1, 2, 3, 4}, sys.path()), (std::vector<unsigned>{1, 3}));
}

TEST(Cpus, APmuIsNamedOnlyWhereThereAreSeveralKindsOfCore) {
  const ScratchFolder sys;
  sys.write("bus/event_source/devices/cpu_core/cpus", "0-3,8\n");
  sys.write("bus/event_source/devices/cpu_core/type", "4\n");
  sys.write("bus/event_source/devices/uncore/cpumask", "0\n");
  EXPECT_EQ(hybrid_pmu_type(0, sys.path()), std::nullopt);
  EXPECT_TRUE(hybrid_pmu_types(sys.path()).empty());
  sys.write("bus/event_source/devices/cpu_atom/cpus", "4-7\n");
  sys.write("bus/event_source/devices/cpu_atom/type", "10\n");
  EXPECT_EQ(hybrid_pmu_type(3, sys.path()), 4);
  EXPECT_EQ(hybrid_pmu_type(4, sys.path()), 10);
  EXPECT_EQ(hybrid_pmu_type(8, sys.path()), 4);
  EXPECT_THAT(hybrid_pmu_types(sys.path()), testing::UnorderedElementsAre(4, 10));
}

TEST(Cpus, OnlyThoseThatAreOnlineCount) {
  const ScratchFolder sys;
  EXPECT_EQ(online_cpus(sys.path()), allowed_cpus());
  sys.write("devices/system/cpu/online", "0-2,6\n");
  EXPECT_EQ(online_cpus(sys.path()), (std::vector<unsigned>{0, 1, 2, 6}));
}

}  // namespace
}  // namespace truecost
