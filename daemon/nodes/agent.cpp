#include "daemon/nodes/agent.h"

#include <algorithm>
#include <iostream>
#include <thread>

#include "daemon/nodes/local_node.h"
#include "daemon/nodes/node_messages.h"
#include "proto/marshal/message_json.h"

namespace truecost {
namespace {

// Slurm ends a job by signalling all its processes, and may reach a workload before us. We must not
// live to report that as a crash.
constexpr std::chrono::milliseconds kTimeToBeKilled{250};

v1::NodeReply answer(Node& node, const v1::NodeRequest& request, const std::stop_token& stop) {
  v1::NodeReply reply;
  node.install(from_message(request.install()));
  for (const std::int64_t date :
       node.dates_of({request.dates_of().begin(), request.dates_of().end()})) {
    reply.add_dates(date);
  }
  std::vector<Command> commands;
  for (const v1::NodeCommand& command : request.commands())
    commands.push_back(from_message(command));
  if (commands.empty()) return reply;

  const MeterOptions options{request.sample(), request.pin(), Seconds(request.expected_time())};
  const std::vector<Measurement> all =
      request.metered() ? node.measure(commands, options, stop)
                        : std::vector{Measurement{node.run(commands.front(), stop)}};
  if (!std::ranges::all_of(all, &Completion::succeeded, &Measurement::completion))
    std::this_thread::sleep_for(kTimeToBeKilled);
  for (const Measurement& measured : all) *reply.add_measurements() = to_message(measured);
  return reply;
}

void send(const v1::NodeReply& reply) { std::cout << to_json(reply) << '\n' << std::flush; }

}  // namespace

void serve_as_node() {
  std::cin.tie(nullptr);
  LocalNode node({});
  v1::NodeReply greeting;
  *greeting.mutable_facts() = node.facts();
  send(greeting);

  // In a thread of its own, so that the end of the input stops a run.
  std::jthread work;
  for (std::string line; std::getline(std::cin, line);) {
    if (work.joinable()) work.join();
    work = std::jthread([&node, line](const std::stop_token& stop) {
      v1::NodeReply reply;
      try {
        v1::NodeRequest request;
        parse_json(line, request);
        reply = answer(node, request, stop);
      } catch (const std::exception& failure) {
        std::this_thread::sleep_for(kTimeToBeKilled);
        reply.set_error(failure.what());
      }
      send(reply);
    });
  }
}

}  // namespace truecost
