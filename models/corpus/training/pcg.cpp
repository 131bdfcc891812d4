// Packages: libpcg-cpp-dev
#include <pcg_random.hpp>

#include "../driver.h"

static uint32_t deck[3000];

TASK draw() {
  pcg64 generator(checksum);
  for (int i = 0, n = opaque(3000); i < n; i++) deck[i] = generator();
  keep(deck[99]);
}

TASK shuffle() {
  pcg32 generator(checksum);
  pcg_extras::shuffle(deck, deck + opaque(3000), generator);
  keep(deck[99]);
}

TASK jump() {
  pcg32 generator(checksum);
  for (int i = 0; i < 100; i++) generator.advance(deck[i]);
  keep(generator());
}

TASK draw_extended() {
  static pcg32_k64 generator(1);
  for (int i = 0, n = opaque(3000); i < n; i++) deck[i] = generator();
  keep(deck[99]);
}

static void work() {
  REPEAT(1300, draw);
  REPEAT(670, shuffle);
  REPEAT(2200, jump);
  REPEAT(1200, draw_extended);
}
