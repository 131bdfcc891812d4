#include "client/connection/relay_files.h"

#include "support/files.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRelayPrefix = "relay-";

}  // namespace

RelayFiles::RelayFiles(const Locations& locations) : folder_(locations.state / "servers") {
  std::string identity = host_name() + '\n' + TRUECOST_VERSION;
  for (const char* name : {kServerVariable, kTokenVariable, kTargetVariable})
    identity += '\n' + environment_variable(name);
  for (const char* name : {"TRUECOST_CA", "TRUECOST_CERTIFICATE", "TRUECOST_KEY"}) {
    const fs::path file = environment_variable(name);
    identity += '\n' + (file.empty() ? "" : fs::absolute(file).lexically_normal().string());
  }
  name_ = std::string(kRelayPrefix) + digest(identity);
}

std::string RelayFiles::read_generation() const {
  std::error_code missing;
  const fs::file_time_type asked = fs::last_write_time(generation(), missing);
  const fs::file_time_type now = fs::file_time_type::clock::now();
  if (missing || asked > now || asked + kLease < now) return "";
  return read_file(generation()).value_or("");
}

int RelayFiles::stop_all(const Locations& locations) {
  int count = 0;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(locations.socket_folder(), missing)) {
    if (file.filename().native().starts_with(kRelayPrefix) && file.extension() == ".sock")
      count += fs::remove(file, missing) ? 1 : 0;
  }
  return count;
}

}  // namespace truecost
