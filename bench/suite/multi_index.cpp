// A cache whose entries are found by key, ranked by price, and evicted by age.
// Packages: libboost-dev
#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/member.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>
#include <string>

#include "inputs.h"

namespace mi = boost::multi_index;

struct Entry {
  std::string key;
  uint32_t price;
};

using Cache = mi::multi_index_container<
    Entry,
    mi::indexed_by<mi::sequenced<>, mi::hashed_unique<mi::member<Entry, std::string, &Entry::key>>,
                   mi::ordered_non_unique<mi::member<Entry, uint32_t, &Entry::price>>>>;

int main() {
  Cache cache;
  auto& by_key = cache.get<1>();
  const auto& by_price = cache.get<2>();
  for (int step = 0; step < 500000; step++) {
    const std::string key = "item" + std::to_string(next_random() % (1 + (next_random() % 9000)));
    const auto found = by_key.find(key);
    if (found == by_key.end()) {
      cache.push_front({key, next_random() % 10000});
      if (cache.size() > 3000) cache.pop_back();
    } else if (next_random() % 4 == 0) {
      by_key.modify(found, [](Entry& entry) { entry.price = next_random() % 10000; });
    } else {
      cache.relocate(cache.begin(), cache.project<0>(found));
      const auto dearer = by_price.upper_bound(found->price);
      if (dearer != by_price.end()) add_to_checksum(dearer->key.data(), dearer->key.size());
    }
  }
  return print_checksum();
}
