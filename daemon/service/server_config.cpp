#include "daemon/service/server_config.h"

#include <re2/re2.h>

#include <algorithm>
#include <sstream>

#include "support/error.h"
#include "support/locations.h"
#include "support/toml_text.h"

namespace truecost {
namespace {

namespace fs = std::filesystem;

std::string text_of(const toml::node& value) {
  const std::optional<std::string> text = value.value_exact<std::string>();
  if (!text || text->empty()) throw Error("it takes text in quotes");
  return *text;
}

std::string address_in(const toml::node& value) {
  std::string address = text_of(value);
  if (!is_address(address)) throw Error("it takes HOST:PORT, such as 0.0.0.0:7433");
  return address;
}

std::string pem_in(const fs::path& file) {
  const std::string text = read_text(file);
  const std::size_t start = text.find("-----BEGIN ");
  if (start == std::string::npos) throw Error("{} is not in PEM format", file.string());
  return text.substr(start);
}

std::vector<std::string> tokens_in(const fs::path& file) {
  static const RE2 form(R"(\x{FEFF}?\s*([!"$-~]{16,256})?\s*(?:(?:^|\s|\x{FEFF})#.*)?)");
  std::vector<std::string> tokens;
  std::istringstream lines(read_text(file));
  int number = 1;
  for (std::string line, token; std::getline(lines, line); ++number) {
    if (!RE2::FullMatch(line, form, &token)) {
      throw Error(
          "{}:{}: a line holds one token of 16 to 256 ASCII characters, a # comment, or both",
          file.string(), number);
    }
    if (!token.empty()) tokens.push_back(token);
  }
  if (tokens.empty()) throw Error("{} holds no token", file.string());
  return tokens;
}

void set(ServerConfig& config, std::string key, const toml::node& value, const fs::path& folder) {
  std::ranges::replace(key, '-', '_');
  if (key == "listen") {
    config.listen = address_in(value);
  } else if (key == "certificate") {
    config.certificate = pem_in(folder / text_of(value));
  } else if (key == "key") {
    config.key = pem_in(folder / text_of(value));
  } else if (key == "client_ca") {
    config.client_ca = pem_in(folder / text_of(value));
  } else if (key == "read_tokens") {
    config.read_tokens = tokens_in(folder / text_of(value));
  } else if (key == "publish_tokens") {
    config.publish_tokens = tokens_in(folder / text_of(value));
  } else if (key == "publishers") {
    if (!value.is_array()) throw Error("it takes a list of names");
    for (const toml::node& name : *value.as_array()) config.publishers.push_back(text_of(name));
  } else {
    throw Error(
        "unknown key; the keys are listen, certificate, key, client_ca, read_tokens, "
        "publish_tokens and publishers");
  }
}

const char* flaw_of(const ServerConfig& config) {
  if (config.certificate.empty() != config.key.empty()) return "certificate and key go together";
  if (!config.client_ca.empty() && config.key.empty()) return "client_ca needs certificate and key";
  if (!config.publishers.empty() && config.client_ca.empty()) return "publishers needs client_ca";
  if (config.listen.empty() || is_loopback(config.listen)) return nullptr;
  if (config.key.empty()) return "beyond loopback, listen needs TLS; set certificate and key";
  if (config.has_tokens() || !config.client_ca.empty()) return nullptr;
  return "beyond loopback, listen needs read_tokens or client_ca";
}

/// Its time does not tell how much of a guess was right.
bool is_among(std::string_view guess, const std::vector<std::string>& tokens) {
  return std::ranges::any_of(tokens, [&](const std::string& token) {
    if (token.size() != guess.size()) return false;
    volatile int difference = 0;
    for (std::size_t i = 0; i < token.size(); ++i) difference = difference | (token[i] ^ guess[i]);
    return difference == 0;
  });
}

}  // namespace

ServerConfig ServerConfig::read(const fs::path& file) {
  ServerConfig config;
  for (const auto& [key, value] : read_toml(file, "Quote text.")) {
    try {
      set(config, std::string(key.str()), value, file.parent_path());
    } catch (const Error& mistake) {
      throw Error("{}:{}: {}: {}", file.string(), key.source().begin.line, key.str(),
                  mistake.what());
    }
  }
  if (const char* flaw = flaw_of(config)) throw Error("{}: {}", file.string(), flaw);
  return config;
}

Right ServerConfig::right_of_token(std::string_view token) const {
  if (is_among(token, publish_tokens)) return Right::kPublish;
  const bool is_open = !has_tokens() && client_ca.empty();
  return is_open || is_among(token, read_tokens) ? Right::kRead : Right::kNone;
}

Right ServerConfig::right_of_certificate(std::string_view common_name) const {
  return std::ranges::count(publishers, common_name) > 0 ? Right::kPublish : Right::kRead;
}

}  // namespace truecost
