#include "client/wrapper/answer_cache.h"

#include "client/wrapper/files.h"

namespace truecost::wrapper {
namespace {

/// So that editing a file does not add to the cache.
std::string without_digests(v1::GetPlanRequest request) {
  for (v1::Source& source : *request.mutable_compile()->mutable_sources()) source.clear_digest();
  return request.SerializeAsString();
}

}  // namespace

AnswerCache::AnswerCache(const std::filesystem::path& cache, const std::string& origin,
                         const v1::GetPlanRequest& request)
    : question_(request.SerializeAsString()),
      file_(cache / "answers" / digest(origin + '\n' + without_digests(request))),
      kept_(read_file(file_)) {}

std::string AnswerCache::seal(const std::string& revision) const {
  return digest(TRUECOST_VERSION + ('\n' + revision) + '\n' + question_);
}

std::optional<v1::GetPlanResponse> AnswerCache::current(const std::string& revision) const {
  return !revision.empty() && kept_ && kept_->starts_with(seal(revision)) ? last() : std::nullopt;
}

std::optional<v1::GetPlanResponse> AnswerCache::last() const {
  v1::GetPlanResponse answer;
  const std::size_t start = seal("").size();
  if (!kept_ || kept_->size() < start || !answer.ParseFromString(kept_->substr(start)))
    return std::nullopt;
  return answer;
}

void AnswerCache::keep(const std::string& revision, const v1::GetPlanResponse& answer) const {
  try_to_write(file_, seal(revision) + answer.SerializeAsString());
}

}  // namespace truecost::wrapper
