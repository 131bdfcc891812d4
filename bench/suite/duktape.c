// Interprets JavaScript: calls, objects, arrays, strings and regular expressions.
// Packages: duktape-dev
// Flags: -I/usr/share/duktape /usr/share/duktape/duktape.c
#include <duktape.h>

#include "inputs.h"

static const char script[] =
    "function random() { return seed = seed * 16807 % 2147483647; }"
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "var people = [], towns = {}, sum = fib(23);"
    "for (var i = 0; i < 6000; i++)"
    "  people.push({name: 'p' + random() % 9973, age: random() % 90, town: 't' + random() % 50});"
    "people.sort(function (a, b) { return a.age - b.age || a.name.localeCompare(b.name); });"
    "people.forEach(function (one) {"
    "  towns[one.town] = (towns[one.town] || 0) + one.name.replace(/[0-4]+/g, '').length; });"
    "for (var step = 0; step < 150000; step++) sum = (sum * 31 + people[step % 6000].age) | 0;"
    "sum + JSON.stringify(towns);";

int main(void) {
  duk_context* context = duk_create_heap_default();
  duk_push_uint(context, next_random() + 1);
  duk_put_global_string(context, "seed");
  duk_eval_string(context, script);
  const char* result = duk_get_string(context, -1);
  add_to_checksum(result, strlen(result));
  duk_destroy_heap(context);
  return print_checksum();
}
