// The knobs of the optimizer's passes on scalar code; see knobs.h.
#pragma once

#include "models/plan/codegen_knobs.h"
#include "models/plan/knobs.h"

namespace truecost::knob {

inline constexpr Knob kLoopUnswitchThreshold = {
    .name = "loop.unswitch-threshold",
    .transform = "scalar-loop",
    .description =
        "the size up to which a loop is copied for each outcome of a test that it does not change",
    .when_more = "tests its unchanging conditions once, before a copy of the loop for each outcome",
    .min = 50,
    .max = 5000,
    .trial_values = {1500, 400, 50},
    .promise = 0.8,
    .llvm_option = "unswitch-threshold"};

inline constexpr Knob kLoopPeel = {
    .name = "loop.peel",
    .transform = "scalar-loop",
    .description = "first iterations to split off before vectorization",
    .when_more =
        "does the first turn of a loop by itself, so that the rest is regular enough for vectors",
    .scope = Scope::kSite,
    .max = 4,
    .trial_values = {1, 2, 0},
    .promise = 0.9};

inline constexpr Knob kLoopRotationSize = {
    .name = "loop.rotation-size",
    .transform = "scalar-loop",
    .description = "the largest test at a loop's top that is copied to its bottom",
    .when_less = "keeps the test of a loop at its top",
    .when_more = "moves even a long test from the top of a loop to its bottom",
    .max = 200,
    .trial_values = {100, 0, 16},
    .promise = 0.1,
    .options = {"rotation-max-header-size"},
    .pass = "LoopRotatePass",
    .subject = Subject::kBranchyLoop,
    .acts_early = true};

inline constexpr Knob kLoopLibraryCall = {
    .name = "loop.library-call",
    .transform = "scalar-loop",
    .description = "0 keeps a loop that would become a call of memcpy, memmove, memset or strlen",
    .when_less = "keeps a short loop in place of a call of memcpy, memset or strlen",
    .scope = Scope::kSite,
    .trial_values = {0, 1},
    .promise = 0.8,
    .moves_time = true,
    .llvm_option = "disable-loop-idiom-all",
    .pays_with = {{.knob = &kVectorizeWidth, .value = 1}, {.knob = &kUnrollRuntime, .value = 0}},
    .acts_early = true};

inline constexpr Knob kLoopHoist = {
    .name = "loop.hoist",
    .transform = "scalar-loop",
    .description = "0 leaves invariant work in its loop",
    .when_less = "computes unchanging values inside a loop, which frees registers",
    .trial_values = {0, 1},
    .promise = 0.08,
    .pass = "LICMPass",
    .subject = Subject::kCrowdedLoop,
    .pays_with = {{.knob = &kCodegenHoist, .value = 0}},
    .acts_early = true};

inline constexpr Knob kLoopWideCounters = {
    .name = "loop.wide-counters",
    .transform = "scalar-loop",
    .description = "0 leaves a loop's counters as narrow as the source has them",
    .when_less = "keeps its int loop counters 32 bits wide",
    .trial_values = {0, 1},
    .promise = 0.12,
    .options = {"indvars-widen-indvars"},
    .pass = "IndVarSimplifyPass",
    .subject = Subject::kIndexedLoop,
    .acts_early = true};

inline constexpr Knob kLoopPrefetchDistance = {
    .name = "loop.prefetch-distance",
    .transform = "scalar-loop",
    .description = "how many instructions ahead a strided load is prefetched; 0 is never",
    .when_more = "asks for memory some turns before a loop reads it",
    .max = 4000,
    .trial_values = {300, 1500, 0},
    .promise = 0.3,
    .llvm_option = "prefetch-distance"};

inline constexpr Knob kSimplifyEarlyLoads = {
    .name = "simplify.early-loads",
    .transform = "simplify",
    .description = "0 adds no load to one path so as to save it on another (load PRE)",
    .when_less = "loads values where the source does, and not ahead on the paths that lead there",
    .trial_values = {0, 1},
    .promise = 0.15,
    .options = {"enable-load-pre"},
    .pass = "GVNPass",
    .remark = "LoadPRE",
    .acts_early = true};

inline constexpr Knob kSimplifyThreadSize = {
    .name = "simplify.thread-size",
    .transform = "simplify",
    .description =
        "the most instructions that are copied to skip a test whose outcome is known (jump "
        "threading)",
    .when_less = "repeats a test instead of copying code for the paths that know its outcome",
    .when_more = "copies more code to skip the tests whose outcome a path already knows",
    .max = 100,
    .trial_values = {40, 0, 6},
    .promise = 0.15,
    .options = {"jump-threading-threshold"},
    .pass = "JumpThreadingPass",
    .subject = Subject::kBranches,
    .acts_early = true};

inline constexpr Knob kSimplifyThreadStates = {
    .name = "simplify.thread-states",
    .transform = "simplify",
    .description = "1 jumps from each state of a switch in a loop straight to the next",
    .when_more =
        "jumps from each state of its state machine straight to the next, with no switch between",
    .trial_values = {1, 0},
    .promise = 0.9};

inline constexpr Knob kSimplifyJoinConditions = {
    .name = "simplify.join-conditions",
    .transform = "simplify",
    .description = "the cost up to which the two branches of && or || become one",
    .when_less = "branches on each side of && and || in turn",
    .max = 2,
    .trial_values = {0, 2},
    .promise = 0.15,
    .options = {"simplifycfg-branch-fold-threshold"},
    .pass = "SimplifyCFGPass",
    .subject = Subject::kChainedCondition,
    .acts_early = true,
    .acts_from_start = true};

inline constexpr Knob kSimplifyShareArms = {
    .name = "simplify.share-arms",
    .transform = "simplify",
    .description = "0 hoists and sinks no code that a branch's arms have in common",
    .when_less = "keeps what the arms of an if or switch have in common in each of them",
    .trial_values = {0, 1},
    .promise = 0.15,
    .options = {"simplifycfg-hoist-common", "simplifycfg-sink-common"},
    .pass = "SimplifyCFGPass",
    .subject = Subject::kBranches,
    .acts_early = true};

inline constexpr Knob kSimplifySwitchTables = {
    .name = "simplify.switch-tables",
    .transform = "simplify",
    .description = "0 turns no switch into a table of its results",
    .when_less = "keeps a switch as branches instead of looking its result up in a table",
    .trial_values = {0, 1},
    .promise = 0.3,
    .tti = true};

inline constexpr Knob kSimplifySpecialize = {
    .name = "simplify.specialize",
    .transform = "simplify",
    .description = "1 copies a function's body for each set of constants that it is called with",
    .when_more = "has a version for each set of constant arguments, in which they are known",
    .trial_values = {1, 0},
    .promise = 0.9,
    .acts_early = true,
    .acts_from_start = true};

}  // namespace truecost::knob
