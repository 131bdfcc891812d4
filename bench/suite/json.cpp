// Parses a document and writes it again.
// Packages: nlohmann-json3-dev
#include <nlohmann/json.hpp>
#include <string>

#include "inputs.h"

int main() {
  std::string text = "[";
  for (int i = 0; i < 3000; i++) {
    text += R"({"id": )" + std::to_string(next_random());
    text += R"(, "name": ")" + std::string(5 + (next_random() % 40), 'a' + (i % 26));
    text += R"(\n", "open": true, "at": [)" + std::to_string(random_unit() * 90) + ", 1e-3]},\n";
  }
  text += "null]";
  for (int pass = 0; pass < 8; pass++) {
    const std::string written = nlohmann::json::parse(text).dump();
    add_to_checksum(written.data(), written.size());
  }
  return print_checksum();
}
