// Packages: robin-map-dev
#include <tsl/robin_map.h>

#include "../driver.h"

static uint64_t keys[8000];
static tsl::robin_map<uint64_t, int> table;

TASK fill() {
  table.clear();
  for (const uint64_t key : keys) table[key]++;
  keep(table.size());
}

TASK look_up() {
  for (const uint64_t key : keys) keep(table.count(key ^ (key >> 9 & 1)));
}

TASK scan() {
  uint64_t sum = 0;
  for (const auto& entry : table) sum += entry.second;
  keep(sum);
}

static void work() {
  for (uint64_t& key : keys) key = 1 + next_random() % 20000 * 0x9e3779b97f4a7c15u / 8;
  REPEAT(110, fill);
  REPEAT(390, look_up);
  REPEAT(250, scan);
}
