// The parts of a report. Each adds its blocks to a document.
#pragma once

#include "client/cli/report/document.h"
#include "daemon/store/store_reader.h"
#include "models/records/job.h"

namespace truecost {

enum class Detail : std::uint8_t {
  /// As a job ends.
  kBrief,
  kFull,
  /// With all that a page can fold away.
  kPage
};

/// All that is known of a job.
void add_job(const StoreReader& store, const Job& job, Detail detail, Document& document);
/// The result of a job that is done, in brief.
Document result_of(const Job& job);
Table job_table(const std::vector<Job>& jobs);

/// `store` is null in brief.
void add_tuning(const StoreReader* store, const Job& job, Detail detail, Document& document);
/// What a tuning gained, where, and what it could not reach. It starts every result.
void add_gain(const Job& job, Document& document);
void add_check(const Job& job, Document& document);
void add_sweep(const Job& job, Detail detail, Document& document);
/// A model's overrides, a sentence each.
Table rule_table(const Plan& rules);

void add_calibration(const Job& job, Detail detail, Document& document);

/// What the plan did to a function, why, and how to do the same by hand.
void add_explanation(const StoreReader& store, const Job& job, const HotFunction& function,
                     Document& document);
/// The settings that were run for it, and not kept.
void add_attempts(const StoreReader& store, const Job& job, const HotFunction& function,
                  Document& document);

}  // namespace truecost
