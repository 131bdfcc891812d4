// Packages: libsparsehash-dev
#include <sparsehash/sparse_hash_set>
#include <sparsehash/sparsetable>

#include "../driver.h"

static google::sparse_hash_set<uint32_t> seen;
static google::sparsetable<int> cells(40000);
static uint32_t places[5000];

TASK deduplicate() {
  seen.clear();
  for (const uint32_t place : places) seen.insert(place * 2654435761u);
  keep(seen.size());
}

TASK probe() {
  for (const uint32_t place : places) keep(seen.count(place / 2 * 2654435761u));
}

TASK gather() {
  for (const uint32_t place : places) keep(cells.get(place));
}

static void work() {
  for (uint32_t& place : places) cells.set(place = next_random() % 40000, 7);
  REPEAT(26, deduplicate);
  REPEAT(88, probe);
  REPEAT(350, gather);
}
