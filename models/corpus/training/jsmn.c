// Packages: libjsmn-dev
#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include "../driver.h"

static char* text;
static jsmntok_t tokens[20000];

static void parse(jsmntok_t* into) {
  jsmn_parser parser;
  jsmn_init(&parser);
  keep(jsmn_parse(&parser, text, strlen(text), into, 20000));
}
TASK tokenize(void) { parse(tokens); }
TASK count(void) { parse(NULL); }

static void work(void) {
  text = random_json(1000);
  REPEAT(100, tokenize);
  REPEAT(140, count);
}
