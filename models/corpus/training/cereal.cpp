// Packages: libcereal-dev
#include <string>
// It needs the header above.
#include <cereal/external/base64.hpp>

#include "../driver.h"

static std::string bytes;
static std::string text;

TASK encode() {
  text = cereal::base64::encode(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  keep(text[99]);
}

TASK decode() { keep(cereal::base64::decode(text)[99]); }

static void work() {
  for (int i = 0; i < 9000; i++) bytes += static_cast<char>(next_random());
  REPEAT(850, encode);
  REPEAT(120, decode);
}
