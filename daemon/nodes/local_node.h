#pragma once

#include "daemon/nodes/node.h"

namespace truecost {

/// The machine that this process runs on.
class LocalNode final : public Node {
 public:
  /// Empty `cpus` are all that this process may use.
  explicit LocalNode(std::vector<unsigned> cpus);

  [[nodiscard]] const NodeFacts& facts() const override { return facts_; }
  Completion run(const Command& command, const std::stop_token& stop) override;
  std::vector<Measurement> measure(const std::vector<Command>& commands, MeterOptions options,
                                   const std::stop_token& stop) override;
  void install(const Isolation::StandIns& copies) override { install_copies(copies); }
  std::vector<std::int64_t> dates_of(const Files& files) override;

  static void install_copies(const Isolation::StandIns& copies);

 private:
  NodeFacts facts_;
};

}  // namespace truecost
