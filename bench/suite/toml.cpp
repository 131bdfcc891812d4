// Parses a configuration and writes it again.
// Packages: libtomlplusplus-dev
#include <toml++/toml.h>

#include <sstream>
#include <string>

#include "inputs.h"

int main() {
  std::string text;
  for (int i = 0; i < 1500; i++) {
    text += "# Host " + std::to_string(i) + "\n[hosts.h" + std::to_string(i) + "]\nname = \"";
    text += std::string(5 + (next_random() % 40), 'a' + (i % 26)) + "\\t\"\nports = [";
    for (uint32_t left = next_random() % 6; left > 0; left--)
      text += std::to_string(next_random() % 65536) + ", ";
    text += next_random() % 2 ? "]\nup = true\n" : "]\nsince = 2024-05-17T08:30:00Z\n";
    text += "limits = { memory = 0x" + std::to_string(next_random()) + ", kind = 'soft' }\n";
  }
  for (int pass = 0; pass < 10; pass++) {
    std::ostringstream stream;
    stream << toml::parse(text);
    const std::string written = stream.str();
    add_to_checksum(written.data(), written.size());
  }
  return print_checksum();
}
