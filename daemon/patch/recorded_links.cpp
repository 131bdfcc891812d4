#include "daemon/patch/recorded_links.h"

#include "models/plan/patch_protocol.h"
#include "support/error.h"
#include "support/locations.h"

namespace truecost {

namespace fs = std::filesystem;

RecordedLinks::RecordedLinks(fs::path folder, Paths images, Surroundings surroundings)
    : folder_(std::move(folder)),
      images_(std::move(images)),
      surroundings_(std::move(surroundings)) {
  if (!fs::exists(llvm_tool("ld.lld"))) throw Error("lld-22 is not installed");
  for (const fs::path& image : images_)
    fs::create_directories(folder_ / kLinkRecords / image.filename());
  for (const char* linker : {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.lld-22", "ld.mold"})
    fs::create_symlink(program_folder() / "truecost-cc", folder_ / linker);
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

Completion RecordedLinks::replay(const fs::path& image, const Paths& patches,
                                 const fs::path& output, Seconds time_limit,
                                 const std::stop_token& stop) const {
  const fs::path& record = records_.at(image);
  // The patches come last, so that all other code stays where it is.
  Command command{
      .text = fmt::format("exec {} {} --threads=1 -o {}", shell_word(llvm_tool("ld.lld")),
                          shell_word('@' + (record / kLinkArguments).string()), shell_word(output)),
      .surroundings = surroundings_,
      .time_limit = time_limit};
  for (const fs::path& patch : patches) command.text += ' ' + shell_word(patch);
  command.surroundings.directory = record / kLinkDirectory;
  return run_command(command, stop);
}

}  // namespace truecost
