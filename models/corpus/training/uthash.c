// Packages: uthash-dev
#include <uthash.h>
#include <utlist.h>
#include <utstring.h>

#include "../driver.h"

enum { kWords = 8000 };
typedef struct Word {
  char text[16];
  unsigned count;
  struct Word* next;
  UT_hash_handle hh;
} Word;
static Word words[kWords];
static UT_string* prose;

TASK tally(void) {
  Word *table = NULL, *found;
  for (int i = 0, n = opaque(kWords); i < n; i++) {
    HASH_FIND_STR(table, words[i].text, found);
    if (found == NULL) HASH_ADD_STR(table, text, &words[i]);
  }
  keep(HASH_COUNT(table));
  HASH_CLEAR(hh, table);
}

static int by_count(const Word* one, const Word* other) {
  return (int)one->count - (int)other->count;
}
TASK sort(void) {
  Word* list = NULL;
  for (int i = 0; i < kWords; i++) LL_PREPEND(list, &words[i]);
  LL_SORT(list, by_count);
  keep(list - words);
}

TASK search(void) { keep(utstring_find(prose, 0, "eta oin shr", opaque(11))); }

static void work(void) {
  utstring_new(prose);
  for (int i = 0; i < kWords; i++) {
    random_word(words[i].text);
    words[i].count = next_random() >> 8;
    utstring_printf(prose, "%s ", words[i].text);
  }
  REPEAT(48, tally);
  REPEAT(20, sort);
  REPEAT(130, search);
}
