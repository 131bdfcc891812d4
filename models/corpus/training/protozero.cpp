// Packages: libprotozero-dev
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <vector>

#include "../driver.h"

static std::vector<int32_t> numbers;
static std::string message;

TASK encode() {
  message.clear();
  protozero::pbf_writer writer(message);
  for (std::size_t i = 0; i + 20 < numbers.size(); i += 20) {
    writer.add_uint64(1, i * 977);
    writer.add_double(2, numbers[i]);
    writer.add_packed_sint32(3, &numbers[i], &numbers[i] + 1 + (numbers[i] & 15));
  }
  keep(message.size());
}

TASK decode() {
  for (protozero::pbf_reader reader(message); reader.next();) {
    if (reader.tag() == 1) {
      keep(reader.get_uint64());
    } else if (reader.tag() == 3) {
      for (const int32_t number : reader.get_packed_sint32()) keep(number);
    } else {
      reader.skip();
    }
  }
}

TASK count() {
  for (protozero::pbf_reader reader(message); reader.next(3);)
    keep(reader.get_packed_sint32().size());
}

static void work() {
  for (int i = 0; i < 40000; i++) {
    const int32_t number = static_cast<int32_t>(next_random());
    numbers.push_back(number >> (14 + next_random() % 16));
  }
  REPEAT(57, encode);
  REPEAT(75, decode);
  REPEAT(240, count);
}
