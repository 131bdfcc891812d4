#include "support/locations.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <system_error>

#include "support/files.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

/// Some build tools clear the environment.
fs::path home_folder() {
  if (fs::path home = environment_variable("HOME"); !home.empty()) return home;
  const passwd* user = ::getpwuid(::getuid());
  return user != nullptr ? user->pw_dir : "/nonexistent";
}

fs::path xdg_folder(const char* name, const char* under_home) {
  const fs::path named = environment_variable(name);
  // The XDG specification has relative paths ignored.
  return (named.is_absolute() ? named : home_folder() / under_home) / "truecost";
}

int open_private_folder(const fs::path& folder) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
  const int descriptor = ::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), folder.string());
  return descriptor;
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool means_off(std::string word) {
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return word == "0" || word == "false" || word == "no" || word == "off";
}

bool is_switched_on(const char* variable) {
  const std::string value = environment_variable(variable);
  return !value.empty() && !means_off(value);
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

Locations Locations::from_environment() {
  if (const fs::path home = environment_variable("TRUECOST_HOME"); !home.empty()) {
    return {
        .state = fs::absolute(home), .cache = fs::absolute(home) / "cache", .named_by_user = true};
  }
  return {.state = fs::absolute(xdg_folder("XDG_STATE_HOME", ".local/state")),
          .cache = fs::absolute(xdg_folder("XDG_CACHE_HOME", ".cache"))};
}

std::string guest_socket() { return "guest-" + digest(host_name()) + ".sock"; }

SocketAddress::SocketAddress(const Locations& locations, std::string name)
    : folder_(open_private_folder(locations.socket_folder())), name_(std::move(name)) {}

SocketAddress::~SocketAddress() { ::close(folder_); }

fs::path SocketAddress::path() const {
  return fs::path("/proc/self/fd") / std::to_string(folder_) / name_;
}

bool is_address(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == 0 || colon == std::string::npos) return false;
  const bool in_brackets = text.front() == '[' && text[colon - 1] == ']';
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(&text[colon + 1], text.data() + text.size(), port);
  return error == std::errc() && *end == '\0' && text.find_first_of("/@ ") == std::string::npos &&
         (in_brackets || text.find(':') == colon);
}

bool is_loopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr number{};
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && ::inet_pton(AF_INET, host.c_str(), &number) == 1);
}

fs::path program_folder() {
  static const fs::path program = fs::read_symlink("/proc/self/exe");
  const fs::path folder = program.parent_path();
  // That one lies beside the plugin.
  return program.filename() == "truecost-cc-full" ? folder.parent_path().parent_path() / "bin"
                                                  : folder;
}

fs::path plugin_path(int llvm_major) {
  return full_wrapper_path().replace_filename("truecost-plugin-" + std::to_string(llvm_major) +
                                              ".so");
}

fs::path corpus_folder() { return program_folder().parent_path() / "share/truecost/corpus"; }

fs::path full_wrapper_path() {
  return program_folder().parent_path() / "lib/truecost/truecost-cc-full";
}

fs::path llvm_tool(const char* name) { return program_folder() / TRUECOST_LLVM_TOOLS / name; }

}  // namespace truecost
