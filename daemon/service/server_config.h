// truecostd.toml: where the daemon listens on the network, and whom it answers there.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace truecost {

/// Each includes those before it.
enum class Right : std::uint8_t { kNone, kRead, kPublish };

struct ServerConfig {
  /// HOST:PORT; empty for no network.
  std::string listen;
  /// The text of these files.
  std::string certificate;
  std::string key;
  std::string client_ca;
  std::vector<std::string> read_tokens;
  std::vector<std::string> publish_tokens;
  /// The common names of the client certificates that may publish.
  std::vector<std::string> publishers;

  /// Throws Error, naming the key and never a secret, for a mistake or an unsafe setting.
  static ServerConfig read(const std::filesystem::path& file);

  [[nodiscard]] bool has_tokens() const { return !read_tokens.empty() || !publish_tokens.empty(); }
  [[nodiscard]] Right right_of_token(std::string_view token) const;
  /// For one that client_ca has signed.
  [[nodiscard]] Right right_of_certificate(std::string_view common_name) const;
};

}  // namespace truecost
