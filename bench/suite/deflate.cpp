// Compresses text and expands it again, with Boost.Beast's own deflate.
// Packages: libboost-dev
#include <boost/beast/zlib.hpp>
#include <string>
#include <vector>

#include "inputs.h"

namespace zlib = boost::beast::zlib;

template <typename Stream>
static std::string passed_through(const std::string& input, size_t room) {
  std::string output(room, '\0');
  zlib::z_params ends{input.data(), input.size(), 0, output.data(), output.size()};
  boost::beast::error_code ended;
  Stream().write(ends, zlib::Flush::finish, ended);
  output.resize(ends.total_out);
  add_to_checksum(output.data(), output.size());
  return output;
}

int main() {
  std::vector<std::string> words(4000);
  for (std::string& word : words) {
    for (uint32_t left = 2 + (next_random() % 9); left > 0; left--)
      word += static_cast<char>('a' + (next_random() % (1 + (next_random() % 26))));
  }
  std::string text;
  while (text.size() < 1500000)
    text += words[next_random() % (1 + (next_random() % words.size()))] + ' ';
  const std::string packed = passed_through<zlib::deflate_stream>(text, text.size());
  for (int pass = 0; pass < 6; pass++) {
    if (passed_through<zlib::inflate_stream>(packed, text.size() + 1) != text) return 1;
  }
  return print_checksum();
}
