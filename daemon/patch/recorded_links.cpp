#include "daemon/patch/recorded_links.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "daemon/build/user_build.h"
#include "models/plan/patch_protocol.h"
#include "models/plan/plugin_variables.h"
#include "support/error.h"
#include "support/files.h"
#include "support/locations.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr const char* kObjects = "objects";

}  // namespace

RecordedLinks::RecordedLinks(fs::path folder, Paths images, Surroundings surroundings)
    : folder_(std::move(folder)),
      images_(std::move(images)),
      surroundings_(std::move(surroundings)) {
  if (!fs::exists(llvm_tool("ld.lld"))) throw Error("lld-" TRUECOST_LLVM_MAJOR " is not installed");
  for (const fs::path& image : images_)
    fs::create_directories(folder_ / kLinkRecords / image.filename());
  for (const char* linker :
       {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "x86_64-conda-linux-gnu-ld"})
    fs::create_symlink(program_folder() / "truecost-cc", folder_ / linker);
  for (int major = TRUECOST_OLDEST_LLVM; major <= TRUECOST_NEWEST_LLVM; ++major)
    fs::create_symlink("ld.lld", folder_ / fmt::format("ld.lld-{}", major));
}

void RecordedLinks::take_in() {
  for (const fs::path& image : images_) {
    const Paths records(fs::directory_iterator(folder_ / kLinkRecords / image.filename()), {});
    for (const fs::path& record : records) {
      // The run may execute a copy, as of an install step.
      if (records.size() == 1 || fs::weakly_canonical(record / kLinkOutput) == image)
        records_[image] = record;
    }
    if (!records_.contains(image))
      throw Error("no link by a compiler driver made {}", image.string());
  }
}

Command RecordedLinks::link(const fs::path& image, const fs::path& output) const {
  const fs::path& record = records_.at(image);
  Command command{
      .text = fmt::format("{} {} --threads=1 -o {}", shell_word(record / kLinker),
                          shell_word('@' + (record / kLinkArguments).string()), shell_word(output)),
      .surroundings = surroundings_};
  command.surroundings.directory = record / kLinkDirectory;
  return command;
}

Command RecordedLinks::pausing_command(const fs::path& image, const fs::path& folder) const {
  const fs::path& record = records_.at(image);
  for (const fs::path& fresh : {folder, record / kObjects}) fs::create_directories(fresh);
  Command command = link(image, record / "paused-program");
  // A process can only be copied while none of its other threads is at work.
  command.text +=
      fmt::format(" --thinlto-jobs=1 --lto-obj-path={} && : > {} && exec sleep infinity",
                  shell_word(record / kObjects / "o"), shell_word(folder / kAllPaused));
  set_variable(command.surroundings, kLinkPauseVariable, folder);
  set_variable(command.surroundings, kLinkLogsVariable, record / "logs");
  return command;
}

void RecordedLinks::take_objects(const fs::path& image) const {
  const fs::path& record = records_.at(image);
  // They are numbered in the order of the link.
  std::map<std::pair<std::size_t, fs::path>, std::string> lines;
  for (const fs::path& object : fs::directory_iterator(record / kObjects)) {
    if (!fs::is_empty(object)) lines[{object.native().size(), object}] = response_line(object);
  }
  write_atomically(record / kLinkBitcode, fmt::to_string(fmt::join(std::views::values(lines), "")));
}

Completion RecordedLinks::replay(const fs::path& image, const Paths& patches,
                                 const fs::path& output, Seconds time_limit,
                                 const std::stop_token& stop) const {
  Command command = link(image, output);
  command.time_limit = time_limit;
  // The patches come last, so that all other code stays where it is.
  for (const fs::path& patch : patches) command.text += ' ' + shell_word(patch);
  return run_command(command, stop);
}

}  // namespace truecost
