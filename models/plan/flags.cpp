#include "models/plan/flags.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <sstream>

namespace truecost {
namespace {

using Words = std::vector<std::string>;

// Each stands for its "no-" form and all its values too.
constexpr auto kNeutral = std::to_array<std::string_view>(
    {// They choose the language. Where that changes a function, its fingerprint changes.
     "-std", "--std", "-ansi", "-fasm", "-fbracket-depth", "-fchar8_t", "-fconstexpr-depth",
     "-fconstexpr-steps", "-fconstexpr-backtrace-limit", "-fdeclspec", "-fdollars-in-identifiers",
     "-fexec-charset", "-ffixed-form", "-ffixed-line-length", "-ffree-form", "-fgnu-keywords",
     "-fimplicit-none", "-finput-charset", "-fms-extensions", "-foperator-names", "-fpermissive",
     "-frtti", "-fsigned-char", "-fspell-checking", "-ftemplate-depth", "-fthreadsafe-statics",
     "-ftrigraphs", "-funsigned-char",
     // They say how code is named, placed and described in the object.
     "-faddrsig", "-fasynchronous-unwind-tables", "-fcommon", "-fdata-sections",
     "-ffunction-sections", "-fident", "-fintegrated-as", "-funique-section-names",
     "-funwind-tables", "-fverbose-asm", "-fvisibility", "-fvisibility-inlines-hidden"});

constexpr auto kTakeNextWord = std::to_array<std::string_view>(
    {"-mllvm", "-mmlir", "-target", "-arch", "--std", "--param", "-meabi", "-mthread-model",
     "-target-cpu", "-target-feature", "-tune-cpu"});

// Their values add up, where those of other flags replace each other.
constexpr auto kLists = std::to_array<std::string_view>({"-fsanitize", "-mllvm", "-mrecip"});

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

/// What flags that override each other have in common.
std::string name_of(std::string flag) {
  if (flag.starts_with("-O")) return "-O";
  const auto starts = [&](std::string_view start) { return flag.starts_with(start); };
  if (std::ranges::any_of(kLists, starts)) return flag;
  if (flag.starts_with("-fno-") || flag.starts_with("-mno-")) flag.erase(2, 3);
  return flag.substr(0, flag.find('='));
}

}  // namespace

std::string flags_key(const Words& flags) {
  std::map<std::string, std::string> last;
  Words pairs;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    const std::string name = name_of(*flag);
    const bool counts = std::ranges::count(kNeutral, name) == 0;
    if (std::ranges::count(kTakeNextWord, *flag) > 0 && flag + 1 != flags.end()) {
      if (counts) pairs.insert(pairs.end(), flag, flag + 2);
      ++flag;
    } else if (counts) {
      last[name] = *flag;
    }
  }
  Words key;
  key.reserve(last.size() + pairs.size());
  for (const auto& [name, flag] : last) key.push_back(flag);
  key.insert(key.end(), pairs.begin(), pairs.end());
  return joined(key);
}

std::string flags_key_of_text(const std::string& flags) { return flags_key(words_of(flags)); }

std::string describe_other_flags(const std::string& made_for, const std::string& given) {
  const auto only_in = [](const std::string& one, const std::string& other) {
    const Words others = words_of(other);
    Words words = words_of(one);
    std::erase_if(words, [&](const auto& word) { return std::ranges::count(others, word) > 0; });
    return joined(words);
  };
  const std::string lost = only_in(made_for, given);
  const std::string added = only_in(given, made_for);
  if (lost.empty() && added.empty())
    return "it was made for " + made_for + ", and the compile has " + given;
  if (lost.empty()) return "it was made without " + added + ", which the compile has";
  return "it was made for " + lost +
         (added.empty() ? ", which the compile lacks" : ", and the compile has " + added);
}

}  // namespace truecost
