#include "daemon/nodes/slurm_node.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>

#include "proto/marshal/marshal.h"
#include "support/printable.h"

namespace truecost {
namespace {

using Clock = std::chrono::steady_clock;

// Beyond the time limits of its commands, which the node itself enforces.
constexpr std::chrono::seconds kPatience{60};
constexpr std::chrono::seconds kTimeToLeave{5};

bool becomes_readable(int descriptor, Seconds patience) {
  constexpr Seconds kLongestPoll{1e6};
  pollfd event{.fd = descriptor, .events = POLLIN};
  const Seconds time = std::clamp(patience, Seconds(0), kLongestPoll);
  return TEMP_FAILURE_RETRY(::poll(&event, 1, static_cast<int>(1000 * time.count()))) > 0;
}

}  // namespace

SlurmNode::SlurmNode(const Command& srun)
    : messages_(::memfd_create("srun", MFD_CLOEXEC), "memfd_create") {
  std::array<int, 2> ends = {-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  line_ = Descriptor(ends[0], "socketpair");
  const Descriptor far_end(ends[1]);
  const timeval limit{.tv_sec = kPatience.count()};
  ::setsockopt(line_.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  srun_.emplace(srun, std::array{far_end.get(), far_end.get(), messages_.get()}).release();
}

// An agent that leaves by itself has ended its workloads, and its Slurm job counts as completed.
SlurmNode::~SlurmNode() {
  ::shutdown(line_.get(), SHUT_WR);
  if (srun_ && !lost_ && !facts_.host.empty()) becomes_readable(srun_->descriptor(), kTimeToLeave);
}

std::string SlurmNode::take_messages() {
  std::string text(std::size_t{1} << 16, '\0');
  text.resize(
      std::max<ssize_t>(::pread(messages_.get(), text.data(), text.size(), messages_taken_), 0));
  text.resize(text.rfind('\n') + 1);
  messages_taken_ += std::ssize(text);
  text = printable_end(text);
  return text.empty() ? "" : as_quote(text);
}

void SlurmNode::give_up(const std::string& how) {
  lost_ = true;
  const std::string said = take_messages();
  throw NodeLost(fmt::format("the Slurm job{}{} {}{}{}", facts_.host.empty() ? "" : " on ",
                             facts_.host, how, said.empty() ? "" : ":\n", said));
}

std::optional<NodeReply> SlurmNode::receive(Seconds patience) {
  const auto deadline = Clock::now() + patience;
  std::array<char, 1 << 16> block;
  for (std::size_t searched = 0;;) {
    const std::size_t end = received_.find('\n', searched);
    if (end == std::string::npos) {
      searched = received_.size();
      if (!becomes_readable(line_.get(), deadline - Clock::now())) return std::nullopt;
      const ssize_t size = ::read(line_.get(), block.data(), block.size());
      if (size <= 0) give_up("ended");
      received_.append(block.data(), size);
      continue;
    }
    const std::string text = received_.substr(0, end);
    received_.erase(0, end + 1);
    searched = 0;
    // A site's prolog may print lines of its own.
    if (!text.starts_with('{')) continue;
    try {
      return from_json<NodeReply>(text);
    } catch (const Error&) {
      give_up("sent a broken answer");
    }
  }
}

bool SlurmNode::wait_until_ready(Seconds patience) {
  if (!facts_.host.empty()) return true;
  const std::optional<NodeReply> greeting = receive(patience);
  if (greeting) facts_ = greeting->facts;
  return greeting.has_value();
}

NodeReply SlurmNode::ask(const NodeRequest& request, const std::stop_token& stop) {
  const std::string text = to_json(request) + '\n';
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t sent = ::send(line_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent <= 0) give_up("ended");
    rest.remove_prefix(sent);
  }
  Seconds longest{};
  for (const Command& command : request.commands) longest = std::max(longest, command.time_limit);
  const auto deadline = Clock::now() + longest + kPatience;
  while (Clock::now() < deadline && !stop.stop_requested()) {
    const std::optional<NodeReply> reply = receive(Seconds(0.2));
    if (!reply) continue;
    if (!reply->error.empty()) throw Error("on {}: {}", facts_.host, reply->error);
    return *reply;
  }
  if (stop.stop_requested()) throw NodeLost("the job was cancelled");
  give_up("stopped answering");
}

Completion SlurmNode::run(const Command& command, const std::stop_token& stop) {
  return ask({.commands = {command}}, stop).measurements.at(0).completion;
}

std::vector<Measurement> SlurmNode::measure(const std::vector<Command>& commands,
                                            MeterOptions options, const std::stop_token& stop) {
  return ask({.commands = commands, .meter = options}, stop).measurements;
}

void SlurmNode::install(const Isolation::StandIns& copies) { ask({.install = copies}); }

std::vector<std::int64_t> SlurmNode::dates_of(const Files& files) {
  return ask({.dates_of = files}).dates;
}

}  // namespace truecost
