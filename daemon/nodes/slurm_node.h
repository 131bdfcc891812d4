// One node, held for a whole job, so that no trial waits for the scheduler.
#pragma once

#include <optional>
#include <string>

#include "daemon/nodes/node.h"
#include "support/descriptor.h"
#include "support/process/supervisor.h"

namespace truecost {

class SlurmNode final : public Node {
 public:
  /// Starts the shell command, which runs `truecostd --node` through srun.
  explicit SlurmNode(const Command& srun);
  /// Gives the node back.
  ~SlurmNode() override;

  /// False while the Slurm job is pending. Throws NodeLost if it has ended.
  bool wait_until_ready(Seconds patience);
  /// What srun has printed since this was last asked, as a quote.
  std::string take_messages();

  [[nodiscard]] const NodeFacts& facts() const override { return facts_; }
  Completion run(const Command& command, const std::stop_token& stop) override;
  std::vector<Measurement> measure(const std::vector<Command>& commands, MeterOptions options,
                                   const std::stop_token& stop) override;
  void install(const Isolation::StandIns& copies) override;
  std::vector<std::int64_t> dates_of(const Files& files) override;

 private:
  /// Nothing if no whole line comes in time.
  std::optional<NodeReply> receive(Seconds patience);
  NodeReply ask(const NodeRequest& request, const std::stop_token& stop = {});
  [[noreturn]] void give_up(const std::string& how);

  /// To srun's standard input, and from its standard output.
  Descriptor line_;
  Descriptor messages_;
  off_t messages_taken_ = 0;
  std::optional<Supervisor> srun_;
  std::string received_;
  NodeFacts facts_;
  bool lost_ = false;
};

}  // namespace truecost
