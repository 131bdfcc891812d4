// Packages: tao-pegtl-dev
#include <tao/pegtl/contrib/json.hpp>
#include <tao/pegtl/contrib/uri.hpp>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>

#include "../driver.h"

namespace pegtl = tao::pegtl;
static std::string json;
static std::string links;

TASK parse_json() { keep(pegtl::parse<pegtl::json::text>(pegtl::memory_input(json, ""))); }

TASK parse_links() {
  pegtl::memory_input input(links, "");
  pegtl::parse<pegtl::star<pegtl::uri::URI, pegtl::one<'\n'>>>(input);
  keep(input.size());
}

static void work() {
  json = random_json(600);
  for (int i = 0; i < 800; i++) {
    char word[16];
    for (const char* start : {"https://", ".org/", "/", "?q=%20"})
      (links += start).append(word, random_word(word));
    links += '\n';
  }
  REPEAT(120, parse_json);
  REPEAT(190, parse_links);
}
