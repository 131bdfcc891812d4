// Packages: pdqsort-dev
#include <pdqsort.h>

#include <vector>

#include "../driver.h"

struct Record {
  uint16_t group;
  float score;
};
static std::vector<uint32_t> numbers;
static std::vector<Record> records;

TASK sort_numbers() {
  std::vector<uint32_t> copy = numbers;
  pdqsort(copy.begin(), copy.end());
  keep(copy[99]);
}

TASK sort_records() {
  std::vector<Record> copy = records;
  pdqsort(copy.begin(), copy.end(), [](const Record& one, const Record& other) {
    return one.group != other.group ? one.group < other.group : one.score > other.score;
  });
  keep_real(copy[99].score);
}

static void work() {
  for (int i = 0; i < 12000; i++) {
    numbers.push_back(next_random());
    records.push_back(
        {static_cast<uint16_t>(next_random() % 50), static_cast<float>(random_unit())});
  }
  REPEAT(70, sort_numbers);
  REPEAT(29, sort_records);
}
