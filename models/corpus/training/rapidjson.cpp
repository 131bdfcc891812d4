// Packages: rapidjson-dev
#include <rapidjson/document.h>
#include <rapidjson/writer.h>

#include "../driver.h"

static char* text;
static rapidjson::Document kept;

TASK parse() {
  rapidjson::Document document;
  keep(document.Parse(text).Size());
}

TASK print() {
  static rapidjson::StringBuffer buffer;
  buffer.Clear();
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  kept.Accept(writer);
  keep(buffer.GetSize());
}

static void work() {
  kept.Parse(text = random_json(400));
  REPEAT(120, parse);
  REPEAT(180, print);
}
