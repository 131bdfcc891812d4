#include "daemon/nodes/agent.h"

#include <algorithm>
#include <iostream>
#include <thread>

#include "daemon/nodes/local_node.h"
#include "proto/marshal/marshal.h"

namespace truecost {
namespace {

// Slurm ends a job by signalling all its processes, and may reach a workload before us. We must not
// live to report that as a crash.
constexpr std::chrono::milliseconds kTimeToBeKilled{250};

NodeReply answer(Node& node, const NodeRequest& request, const std::stop_token& stop) {
  node.install(request.install);
  NodeReply reply{.dates = node.dates_of(request.dates_of)};
  if (request.commands.empty()) return reply;
  reply.measurements = request.meter
                           ? node.measure(request.commands, *request.meter, stop)
                           : std::vector{Measurement{node.run(request.commands.front(), stop)}};
  if (!std::ranges::all_of(reply.measurements, &Completion::succeeded, &Measurement::completion))
    std::this_thread::sleep_for(kTimeToBeKilled);
  return reply;
}

void send(const NodeReply& reply) { std::cout << to_json(reply) << '\n' << std::flush; }

}  // namespace

void serve_as_node() {
  std::cin.tie(nullptr);
  LocalNode node({});
  send({.facts = node.facts()});

  // In a thread of its own, so that the end of the input stops a run.
  std::jthread work;
  for (std::string line; std::getline(std::cin, line);) {
    if (work.joinable()) work.join();
    work = std::jthread([&node, line](const std::stop_token& stop) {
      NodeReply reply;
      try {
        reply = answer(node, from_json<NodeRequest>(line), stop);
      } catch (const std::exception& failure) {
        std::this_thread::sleep_for(kTimeToBeKilled);
        reply.error = failure.what();
      }
      send(reply);
    });
  }
}

}  // namespace truecost
