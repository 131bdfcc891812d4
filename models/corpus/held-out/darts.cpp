// Packages: darts
#include <darts.h>

#include <set>
#include <string>
#include <vector>

#include "../driver.h"

static std::vector<const char*> words;
static std::string prose;
static Darts::DoubleArray trie;

TASK build() {
  trie.clear();
  keep(trie.build(words.size(), words.data()));
}

TASK segment() {
  Darts::DoubleArray::result_type found[16];
  for (std::size_t at = 0; at < prose.size(); at++)
    keep(trie.commonPrefixSearch(&prose[at], found, 16, prose.size() - at));
}

TASK look_up() {
  for (const char* word : words) keep(trie.exactMatchSearch<int>(word));
}

static void work() {
  std::set<std::string> known;
  for (int i = 0; i < 4000; i++) {
    char word[16];
    prose += *known.emplace(word, random_word(word)).first;
  }
  for (const std::string& word : known) words.push_back(word.c_str());
  REPEAT(35, build);
  REPEAT(53, segment);
  REPEAT(980, look_up);
}
