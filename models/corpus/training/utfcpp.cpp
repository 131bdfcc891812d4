// Packages: libutfcpp-dev
#include <utf8.h>

#include <vector>

#include "../driver.h"

static std::vector<uint32_t> letters;
static std::vector<char> text(100000);
static char* text_end;

TASK encode() { text_end = utf8::utf32to8(letters.begin(), letters.end(), text.data()); }

TASK validate() { keep(utf8::is_valid(text.data(), text_end)); }

TASK widen() {
  static std::vector<uint16_t> wide(text.size());
  keep(utf8::utf8to16(text.data(), text_end, wide.data()) - wide.data());
}

TASK measure() { keep(utf8::unchecked::distance(text.data(), text_end)); }

static void work() {
  for (int i = 0; i < 20000; i++)
    letters.push_back(i % 7 == 0 ? ' '
                                 : (i / 900 % 3 == 0 ? 0x430
                                    : i % 61         ? 'a'
                                                     : 0x4e00) +
                                       next_random() % 26);
  REPEAT(310, encode);
  REPEAT(170, validate);
  REPEAT(120, widen);
  REPEAT(950, measure);
}
