#include "daemon/nodes/node_messages.h"

namespace truecost {
namespace {

v1::NodeFileUses uses_to_message(const FileUses& uses) {
  v1::NodeFileUses message;
  for (const auto& file : uses.read) message.add_read(file);
  for (const auto& file : uses.written) message.add_written(file);
  for (const auto& file : uses.rewritten) message.add_rewritten(file);
  for (const auto& file : uses.touched) message.add_touched(file);
  for (const auto& file : uses.changed_by_others) message.add_changed_by_others(file);
  message.set_lacked_rights(uses.lacked_rights);
  return message;
}

FileUses uses_from_message(const v1::NodeFileUses& message) {
  const auto paths = [](const auto& files) { return Paths(files.begin(), files.end()); };
  return {.read = paths(message.read()),
          .written = paths(message.written()),
          .rewritten = paths(message.rewritten()),
          .touched = paths(message.touched()),
          .changed_by_others = paths(message.changed_by_others()),
          .lacked_rights = message.lacked_rights()};
}

}  // namespace

v1::Caller to_message(const Surroundings& surroundings) {
  v1::Caller caller;
  caller.set_directory(surroundings.directory);
  for (const std::string& entry : surroundings.environment) caller.add_environment(entry);
  for (const unsigned cpu : surroundings.cpus) caller.add_cpus(cpu);
  caller.set_umask(surroundings.umask);
  caller.set_stack_limit(surroundings.stack_limit.value_or(0));
  return caller;
}

Surroundings from_message(const v1::Caller& caller) {
  Surroundings around{.directory = caller.directory(),
                      .environment = {caller.environment().begin(), caller.environment().end()},
                      .cpus = {caller.cpus().begin(), caller.cpus().end()},
                      .umask = caller.umask()};
  if (caller.stack_limit() != 0) around.stack_limit = caller.stack_limit();
  return around;
}

StandInMessages to_message(const Isolation::StandIns& copies) {
  StandInMessages messages;
  for (const auto& [path, copy] : copies) {
    v1::StandIn& message = *messages.Add();
    message.set_path(path);
    message.set_copy(copy);
  }
  return messages;
}

Isolation::StandIns from_message(const StandInMessages& messages) {
  Isolation::StandIns copies;
  for (const v1::StandIn& message : messages) copies[message.path()] = message.copy();
  return copies;
}

v1::NodeCommand to_message(const Command& command) {
  v1::NodeCommand message;
  message.set_text(command.text);
  *message.mutable_surroundings() = to_message(command.surroundings);
  if (const auto& isolation = command.surroundings.isolation)
    *message.mutable_stand_ins() = to_message(isolation->stand_ins());
  message.set_time_limit(command.time_limit.count());
  message.set_standard_input(command.standard_input);
  message.set_kept_output(command.kept_output);
  message.set_trace_files(command.trace_files);
  return message;
}

Command from_message(const v1::NodeCommand& message) {
  Command command{.text = message.text(),
                  .surroundings = from_message(message.surroundings()),
                  .time_limit = Seconds(message.time_limit()),
                  .standard_input = message.standard_input(),
                  .kept_output = message.kept_output(),
                  .trace_files = message.trace_files()};
  if (!message.stand_ins().empty())
    command.surroundings.isolation.emplace(from_message(message.stand_ins()));
  return command;
}

v1::NodeMeasurement to_message(const Measurement& measured) {
  const Completion& run = measured.completion;
  v1::NodeMeasurement message;
  message.set_ending(static_cast<unsigned>(run.ending));
  message.set_code(run.code);
  message.set_standard_output(run.standard_output);
  message.set_standard_error(run.standard_error);
  message.set_wall(run.wall.count());
  message.set_peak_bytes(run.peak_bytes);
  if (run.files) *message.mutable_file_uses() = uses_to_message(*run.files);
  if (measured.hardware) {
    message.set_cycles(measured.hardware->cycles);
    message.set_instructions(measured.hardware->instructions);
  }
  message.set_task_clock(measured.task_clock.count());
  message.set_parallel(measured.parallel);
  for (const MappedFile& file : measured.files) {
    v1::NodeMeasurement::File& entry = *message.add_files();
    entry.set_path(file.path);
    entry.set_inode(file.inode);
    entry.mutable_samples()->insert(file.samples.begin(), file.samples.end());
  }
  message.set_total_samples(measured.total_samples);
  message.set_sample_period(measured.sample_period.count());
  return message;
}

Measurement from_message(const v1::NodeMeasurement& message) {
  Measurement measured{.completion = {.ending = static_cast<Ending>(message.ending()),
                                      .code = message.code(),
                                      .standard_output = message.standard_output(),
                                      .standard_error = message.standard_error(),
                                      .wall = Seconds(message.wall()),
                                      .peak_bytes = message.peak_bytes()},
                       .task_clock = Seconds(message.task_clock()),
                       .parallel = message.parallel(),
                       .total_samples = message.total_samples(),
                       .sample_period = Seconds(message.sample_period())};
  if (message.has_file_uses()) measured.completion.files = uses_from_message(message.file_uses());
  if (message.has_cycles()) measured.hardware = {message.cycles(), message.instructions()};
  for (const v1::NodeMeasurement::File& entry : message.files()) {
    measured.files.push_back(
        {entry.path(), entry.inode(), {entry.samples().begin(), entry.samples().end()}});
  }
  return measured;
}

}  // namespace truecost
