// The subcommands that look after the daemon and the machine.

#include "client/cli/arguments/command_line.h"
#include "client/cli/commands.h"

namespace truecost {

void add_daemon_commands(CommandLine& line) {
  auto& word = line.keep<std::string>();
  auto& compilers = line.keep<std::vector<std::string>>();
  line.add("status", "Show the daemon, what was tuned, and what went stale", "",
           [] { return show_status; });
  line.add("jobs", "List all jobs", "", [] { return list_jobs; });
  line.add("cancel", "End a job and restore its build tree", "Example:\n  truecost cancel 12",
           [&] { return [id = parse_job("JOB", word)] { return cancel_job(id); }; })
      .add_option("JOB", word, "Its number, from `truecost jobs`")
      ->required();
  line.add("stop", "Cancel all jobs and end the daemon", "", [] { return stop_daemon; });
  line.add("backup", "Copy the store to a new file, also during a job",
           "Example:\n  truecost backup truecost-monday.db",
           [&] { return [&] { return back_up(word); }; })
      .add_option("FILE", word, "The file to write")
      ->required();
  line.add("prune", "Remove the raw samples of old jobs", "Example:\n  truecost prune --days 90",
           [&] {
             constexpr unsigned kMostDays = 36500;
             return
                 [days = parse_count("--days", word, 0, kMostDays)] { return prune_samples(days); };
           })
      .add_option("--days", word, "Those of jobs that are at least so old")
      ->type_name("N")
      ->required();
  line.add("doctor", "Check the compilers, plugin, counters and noise",
           "Examples:\n  truecost doctor\n  truecost doctor /opt/llvm/bin/clang",
           [&] { return [&] { return run_doctor(compilers); }; })
      .add_option("COMPILER", compilers, "Check these instead of the usual ones");
}

}  // namespace truecost
