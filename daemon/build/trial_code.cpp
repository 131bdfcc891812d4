#include "daemon/build/trial_code.h"

#include <fstream>
#include <optional>

#include "daemon/build/snapshot.h"
#include "support/error.h"
#include "support/files.h"

namespace truecost {
namespace {

/// Empty for a link, and for a file that holds no code.
std::string bytes_of_code(const std::filesystem::path& file) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file, missing))) return "";
  std::ifstream stream(file);
  std::string magic(4, '\0');
  stream.read(magic.data(), std::ssize(magic));
  if (magic != "\177ELF" && magic != "!<ar" && magic != "BC\xC0\xDE") return "";
  return read_file(file).value_or("");
}

std::optional<BinaryImage> image_in(const std::filesystem::path& file) {
  try {
    return BinaryImage(file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void TrialCode::add_stamps(const std::set<std::string>& stamps) {
  stamps_.insert(stamps.begin(), stamps.end());
}

void TrialCode::add_image(const BinaryImage& image) {
  if (!stamps_in(image).empty()) code_hashes_.insert(image.code_hash());
}

void TrialCode::add_program(const std::filesystem::path& file) {
  if (const std::optional<BinaryImage> image = image_in(file)) add_image(*image);
}

void TrialCode::allow(const std::filesystem::path& file) {
  if (stamps_.empty() && code_hashes_.empty()) return;
  const std::string bytes = bytes_of_code(file);
  if (bytes.empty()) return;
  for (std::size_t at = 0; (at = bytes.find("truecost ", at)) != std::string::npos; ++at) {
    std::erase_if(stamps_, [&](const std::string& stamp) {
      return std::string_view(bytes).substr(at).starts_with(stamp);
    });
  }
  if (const std::optional<BinaryImage> image = image_in(file))
    code_hashes_.erase(image->code_hash());
}

bool TrialCode::is_in(const std::filesystem::path& file) const {
  TrialCode others = *this;
  others.allow(file);
  return others != *this;
}

}  // namespace truecost
