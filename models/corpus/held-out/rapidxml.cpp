// Packages: librapidxml-dev
#include <rapidxml/rapidxml.hpp>
#include <string>

#include "../driver.h"

static std::string text = "<list>";
static rapidxml::xml_document<> document;

TASK parse() {
  static std::string copy;
  copy = text;
  document.clear();
  document.parse<0>(copy.data());
}

TASK find() {
  for (auto* item = document.first_node()->first_node("item"); item != nullptr;
       item = item->next_sibling("item"))
    keep(item->first_attribute("name")->value_size() + item->first_node("note")->value_size());
}

static void work() {
  for (int i = 0; i < 300; i++) {
    char word[16];
    random_word(word);
    text += "\n  <item id=\"" + std::to_string(next_random() >> 14) + "\" name='" + word +
            "'><flag/><note>";
    for (int left = next_random() % 12; left > 0; left--)
      text.append(word, random_word(word)) += left % 5 ? " " : " &amp; ";
    text += "</note></item>";
  }
  text += "</list>";
  REPEAT(250, parse);
  REPEAT(4700, find);
}
