// Where the daemon and its clients find each other.
#pragma once

#include <filesystem>
#include <string>

namespace truecost {

inline constexpr const char* kConfigName = "truecost.toml";

/// Names an exported file to build from.
inline constexpr const char* kPlanVariable = "TRUECOST_PLAN";
inline constexpr const char* kTargetVariable = "TRUECOST_TARGET";
/// Names a shared daemon, and holds what it asks its clients for.
inline constexpr const char* kServerVariable = "TRUECOST_SERVER";
inline constexpr const char* kTokenVariable = "TRUECOST_TOKEN";
/// Set in a job's builds: the token that gets its candidate from the daemon.
inline constexpr const char* kJobTokenVariable = "TRUECOST_JOB";
/// Set in a job's builds: the folder under which the wrapper has the plugin write its logs.
inline constexpr const char* kJobLogsVariable = "TRUECOST_JOB_LOGS";
/// Set in a job's builds: the folder of the objects that were compiled ahead.
inline constexpr const char* kJobCacheVariable = "TRUECOST_JOB_CACHE";
/// Set in a job's builds that are to move the code to other addresses.
inline constexpr const char* kJobShiftVariable = "TRUECOST_JOB_SHIFT";
/// Set in a job's counting build, to the plugin's option that says how to count.
inline constexpr const char* kJobCountVariable = "TRUECOST_JOB_COUNT";
/// A plan file: the wrapper only fills the job's cache with that plan's objects.
inline constexpr const char* kJobAheadVariable = "TRUECOST_JOB_AHEAD";
/// With the last one: the wrapper makes no objects, only logs in this folder.
inline constexpr const char* kJobPreviewVariable = "TRUECOST_JOB_PREVIEW";
/// With that one too: patchable objects are made too, and the compiles stay paused in this folder.
inline constexpr const char* kJobPauseVariable = "TRUECOST_JOB_PAUSE";
/// Set in a job's build that takes patchable objects: the folder in which links are recorded.
inline constexpr const char* kJobLinksVariable = "TRUECOST_JOB_LINKS";
/// Set in a job's builds whose programs are stripped: the folder for a copy of each as it is
/// linked.
inline constexpr const char* kJobUnstrippedVariable = "TRUECOST_JOB_UNSTRIPPED";
/// Set in a job's last build, which takes its plans from the daemon and from no committed file.
inline constexpr const char* kJobServedVariable = "TRUECOST_JOB_SERVED";
inline constexpr const char* kStrictVariable = "TRUECOST_STRICT";

/// Empty when it is not set.
std::string environment_variable(const char* name);
/// It is 0, false, no or off, in any case.
bool means_off(std::string word);
/// The variable is set, and to none of those.
bool is_switched_on(const char* variable);
std::string host_name();

struct Locations {
  /// Holds what must last: the database, the daemon's socket, lock and log.
  std::filesystem::path state;
  /// Holds what can be made again: plan files and the scratch folders of jobs.
  std::filesystem::path cache;
  /// By TRUECOST_HOME, so the folders may hold other things too.
  bool named_by_user = false;

  /// From TRUECOST_HOME, or else the XDG folders. Creates nothing.
  static Locations from_environment();

  [[nodiscard]] std::filesystem::path database() const { return state / "truecost.db"; }
  [[nodiscard]] std::filesystem::path log() const { return state / "truecostd.log"; }
  [[nodiscard]] std::filesystem::path config() const { return state / "truecostd.toml"; }
  /// The daemon holds an F_OFD_SETLK lock on this for as long as it lives, which others can test
  /// for. It holds the name of the daemon's host.
  [[nodiscard]] std::filesystem::path lock() const { return state / "truecostd.lock"; }
  [[nodiscard]] std::filesystem::path socket_folder() const { return state / "socket"; }
};

inline constexpr const char* kDaemonSocket = "truecostd.sock";
/// That of the daemon which only serves, on a host that shares the home with the real one's.
std::string guest_socket();

/// A socket of the home as a gRPC address. A socket's path may have only 107 bytes, so the address
/// goes through a descriptor of its folder, and is valid for as long as this object lives.
class SocketAddress {
 public:
  /// Creates the folder, for its owner alone. Throws std::system_error.
  SocketAddress(const Locations& locations, std::string name);
  ~SocketAddress();
  SocketAddress(const SocketAddress&) = delete;
  SocketAddress& operator=(const SocketAddress&) = delete;

  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] std::string uri() const { return "unix:" + path().string(); }

 private:
  int folder_;
  std::string name_;
};

/// Whether it has the form HOST:PORT.
bool is_address(const std::string& text);
/// Whether HOST:PORT is on this machine's loopback, by its spelling alone.
bool is_loopback(const std::string& address);

/// The folder that holds truecost, truecost-cc and truecostd.
std::filesystem::path program_folder();
/// It exists only if that LLVM's headers were there at build time.
std::filesystem::path plugin_path(int llvm_major);
/// Holds the programs that a calibration measures.
std::filesystem::path corpus_folder();
/// truecost-cc with gRPC and Protobuf.
std::filesystem::path full_wrapper_path();
/// A program of the LLVM that truecost itself links, such as "opt".
std::filesystem::path llvm_tool(const char* name);

}  // namespace truecost
