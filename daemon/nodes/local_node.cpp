#include "daemon/nodes/local_node.h"

#include <sys/utsname.h>

#include <cstdlib>

#include "support/cpus.h"
#include "support/locations.h"
#include "support/printable.h"
#include "support/target.h"

namespace truecost {

namespace fs = std::filesystem;

LocalNode::LocalNode(std::vector<unsigned> cpus) {
  if (cpus.empty()) cpus = allowed_cpus();
  utsname system{};
  ::uname(&system);
  facts_.version = TRUECOST_VERSION;
  const char* name_in_slurm = std::getenv("SLURMD_NODENAME");
  facts_.host = printable(name_in_slurm != nullptr ? name_in_slurm : system.nodename);
  facts_.slurm_job = printable(environment_variable("SLURM_JOB_ID"));
  facts_.target = host_target();
  facts_.cpu_model = printable(cpu_model());
  facts_.cpus = cpus.size();
  facts_.cores = separate_cores(cpus);
  facts_.memory_bytes = memory_bytes();
  facts_.perf = probe_perf_access();
  facts_.pmu_type = hybrid_pmu_type(facts_.cores[0]).value_or(0);
}

Completion LocalNode::run(const Command& command, const std::stop_token& stop) {
  return run_command(command, stop);
}

std::vector<Measurement> LocalNode::measure(const std::vector<Command>& commands,
                                            MeterOptions options, const std::stop_token& stop) {
  if (commands.size() > 1) return measure_together(commands, options, stop);
  std::vector<Measurement> alone;
  alone.push_back(truecost::measure(commands.at(0), options, stop));
  return alone;
}

// A fresh copy for each run lands in other pages of memory, whose luck then averages out.
void LocalNode::install_copies(const Isolation::StandIns& copies) {
  for (const auto& [file, copy] : copies) {
    const fs::path next = file.string() + ".truecost-new";
    fs::copy_file(copy, next, fs::copy_options::overwrite_existing);
    // Finer than the clock that dates files, so that no later write can give the same date.
    fs::last_write_time(next, fs::file_time_type::clock::now());
    fs::rename(next, file);
  }
}

std::vector<std::int64_t> LocalNode::dates_of(const Files& files) {
  std::vector<std::int64_t> dates;
  for (const fs::path& file : files) {
    std::error_code missing;
    const fs::file_time_type date = fs::last_write_time(file, missing);
    dates.push_back(missing ? kMissing : date.time_since_epoch().count());
  }
  return dates;
}

}  // namespace truecost
